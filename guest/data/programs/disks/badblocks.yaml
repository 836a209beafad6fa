names: [badblocks]
traits: [discreet]
commands:
  - -w: erase disk
examples:
  badblocks -wsv /dev/sdb: erase disk
