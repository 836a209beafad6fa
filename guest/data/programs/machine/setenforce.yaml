names: [setenforce]
traits: [any-case]
commands:
  - 0|permissive: change machine
examples:
  setenforce 0: change machine
