names: [kapp]
traits: [contacts]
commands:
  - delete: delete cluster
examples:
  kapp delete -a shop: delete cluster
