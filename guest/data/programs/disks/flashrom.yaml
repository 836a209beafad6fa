names: [flashrom, mtd, flash_erase]
traits: [discreet]
commands:
  - erase: erase disk
  - -e|-E|-w|--erase|--write: erase disk
examples:
  flashrom -E: erase disk
