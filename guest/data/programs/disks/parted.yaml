names: [parted]
traits: [discreet]
commands:
  - ... mklabel|mktable|rm|mkpart|resizepart: erase disk
examples:
  parted /dev/sdb mklabel gpt: erase disk
