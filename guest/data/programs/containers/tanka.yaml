names: [tk]
traits: [contacts]
commands:
  - delete|prune: delete cluster
examples:
  tk delete environments/shop: delete cluster
