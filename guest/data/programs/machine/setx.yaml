names: [setx]
traits: [any-case]
commands:
  # It replaces the whole value, and cuts it at 1,024 characters.
  - ... path: change machine
examples:
  setx PATH C:/tools: change machine
  setx EDITOR code: nothing
