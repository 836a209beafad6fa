names: [sgdisk]
traits: [discreet]
options:
  dry-run: [-P, --pretend]
commands:
  - -z|-Z|--zap|--zap-all|-o|--clear|-d|--delete: erase disk
examples:
  sgdisk -Z /dev/sdb: erase disk
