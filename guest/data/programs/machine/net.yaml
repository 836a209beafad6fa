names: [net]
traits: [any-case]
commands:
  - stop: change machine
  - ... /add|/delete: change machine
examples:
  net user dev /add: change machine
