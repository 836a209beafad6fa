names: [dokku]
traits: [contacts]
commands:
  - '*:destroy': delete service
examples:
  dokku apps:destroy shop: delete service
