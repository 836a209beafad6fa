names: [fdisk, sfdisk, gdisk, cfdisk]
traits: [discreet]
options:
  dry-run: [--no-act]
commands:
  - -l|--list|--dump: read disk
  - <always>: then format
examples:
  fdisk -l: read disk
