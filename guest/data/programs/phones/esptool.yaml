names: [esptool, esptool.py]
options:
  value: [-p, --port, -c, --chip, -b, --baud]
commands:
  - erase_flash|erase-flash: erase device
examples:
  esptool.py --port /dev/ttyUSB0 erase_flash: erase device
