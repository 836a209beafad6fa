names: [fastboot]
traits: [discreet]
options:
  context: [-s]
commands:
  - erase|format|format:*|flash|flashall|update: erase device
  - flashing|oem unlock|lock: erase device
  - -w: erase device
examples:
  fastboot erase userdata: erase device
