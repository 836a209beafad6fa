names: [orb, orbctl]
traits: [open]
commands:
  - delete|rm|reset: delete volume
examples:
  orb delete ubuntu: delete volume
