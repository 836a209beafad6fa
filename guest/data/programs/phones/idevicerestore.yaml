names: [idevicerestore]
commands:
  - -e|--erase: erase device
examples:
  idevicerestore -e -l: erase device
