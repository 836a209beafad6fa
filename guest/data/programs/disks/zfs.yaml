names: [zfs, zpool]
traits: [discreet]
options:
  dry-run: [-n]
  flag: [-r, -R, -f, -v]
commands:
  - destroy|labelclear|rollback: erase disk
examples:
  zfs destroy -r tank/data: erase disk
