names: [mdadm]
traits: [discreet]
commands:
  - --zero-superblock|--create|-C: erase disk
examples:
  mdadm --zero-superblock /dev/sdb: erase disk
