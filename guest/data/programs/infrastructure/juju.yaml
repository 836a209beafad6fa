names: [juju]
traits: [contacts]
commands:
  - destroy-*|kill-controller|remove-*: delete infrastructure
examples:
  juju destroy-model shop: delete infrastructure
