names: [dmsetup]
traits: [discreet]
commands:
  - remove|remove_all|wipe_table: erase disk
examples:
  dmsetup remove_all: erase disk
