names: [ddev]
traits: [open]
commands:
  - delete -O|--omit-snapshot: delete volume
examples:
  ddev delete -O: delete volume
