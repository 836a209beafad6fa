names: [eb]
traits: [contacts]
commands:
  - terminate: delete service
examples:
  eb terminate shop: delete service
