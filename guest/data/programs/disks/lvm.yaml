names: [lvremove, vgremove, pvremove, pvcreate, lvreduce, vgreduce]
traits: [discreet]
options:
  dry-run: [-t, --test]
  flag: [-f, -y]
commands:
  - <always>: erase disk
examples:
  lvremove vg/data: erase disk
