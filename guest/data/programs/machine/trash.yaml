names: [clear-recyclebin, trash-empty]
traits: [one-dash, any-case]
commands:
  - <always>: erase file
examples:
  trash-empty: erase file
