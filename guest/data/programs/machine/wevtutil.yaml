names: [wevtutil]
traits: [any-case]
commands:
  - cl|clear-log: change machine
examples:
  wevtutil cl System: change machine
