names: [lerna]
traits: [open]
commands:
  - publish: publish release
examples:
  lerna publish: publish release
