names: [wipefs]
traits: [discreet]
options:
  dry-run: [-n, --no-act]
  flag: [-f]
commands:
  - -a|--all|-o|--offset: erase disk
examples:
  wipefs -fa /dev/sdb: erase disk
