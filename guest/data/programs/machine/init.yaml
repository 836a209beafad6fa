names: [init]
commands:
  - 0|1|6: change machine
examples:
  init 0: change machine
