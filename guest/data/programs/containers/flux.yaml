names: [flux]
traits: [fetches]
commands:
  - delete|uninstall: delete cluster
examples:
  flux uninstall: delete cluster
