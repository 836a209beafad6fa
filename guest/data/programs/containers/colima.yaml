names: [colima]
traits: [open]
commands:
  - delete: delete volume
examples:
  colima delete: delete volume
