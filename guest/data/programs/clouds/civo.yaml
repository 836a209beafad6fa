names: [civo]
traits: [contacts]
commands:
  - '* remove|rm|delete|destroy': delete service
examples:
  civo kubernetes remove shop: delete service
