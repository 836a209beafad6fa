names: [cf]
traits: [contacts]
commands:
  - delete|d|delete-*|purge-*: delete service
  - stop: stop service
  - oauth-token: reveal secret
examples:
  cf delete shop: delete service
