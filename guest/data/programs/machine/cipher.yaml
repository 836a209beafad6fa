names: [cipher]
traits: [any-case]
commands:
  - /w|/w:*: change machine
examples:
  cipher /w:C: change machine
