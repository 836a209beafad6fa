names: [sc]
traits: [any-case]
commands:
  - ... stop|delete|create|config: change machine
examples:
  sc delete shop: change machine
