names: [format-volume, clear-disk, initialize-disk, remove-partition]
traits: [one-dash, any-case, discreet]
options:
  dry-run: [-whatif]
commands:
  - <always>: erase disk
examples:
  Clear-Disk -Number 1: erase disk
