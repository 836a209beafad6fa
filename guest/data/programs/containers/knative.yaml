names: [kn]
traits: [contacts]
commands:
  - '* delete': delete cluster
examples:
  kn service delete shop: delete cluster
