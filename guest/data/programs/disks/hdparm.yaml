names: [hdparm]
traits: [discreet]
commands:
  - --security-erase*|--trim-sector-ranges: erase disk
examples:
  hdparm --security-erase p /dev/sdb: erase disk
