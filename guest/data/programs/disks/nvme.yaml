names: [nvme]
traits: [discreet]
commands:
  - format|sanitize: erase disk
examples:
  nvme format /dev/nvme0n1: erase disk
