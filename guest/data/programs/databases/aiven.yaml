names: [avn]
traits: [contacts]
commands:
  - ... terminate|delete|*-delete: delete service
  - ... list|get: read service
examples:
  avn service terminate shop: delete service
