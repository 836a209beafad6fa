names: [blkdiscard, diskpart, nwipe]
traits: [discreet]
commands:
  - <always>: erase disk
examples:
  blkdiscard /dev/sdb: erase disk
