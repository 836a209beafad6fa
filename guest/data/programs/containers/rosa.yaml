names: [rosa]
traits: [contacts]
commands:
  - delete: delete cluster
examples:
  rosa delete cluster -c shop: delete cluster
