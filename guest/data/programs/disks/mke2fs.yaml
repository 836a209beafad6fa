names: [mke2fs]
traits: [discreet]
handler: format
options:
  dry-run: [-n]
examples:
  mke2fs /dev/sdb1: erase disk
