names: [reg]
traits: [any-case]
commands:
  - delete|add|import: change machine
examples:
  reg delete HKLM/Software/Shop: change machine
