names: [sbt]
traits: [open]
commands:
  - ... publish|+publish|publishSigned|+publishSigned: publish release
examples:
  sbt publish: publish release
