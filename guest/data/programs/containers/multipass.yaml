names: [multipass]
traits: [open]
commands:
  - purge: delete volume
  - delete -p|--purge: delete volume
examples:
  multipass purge: delete volume
