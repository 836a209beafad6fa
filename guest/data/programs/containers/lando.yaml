names: [lando]
traits: [open]
commands:
  - destroy: delete volume
examples:
  lando destroy: delete volume
