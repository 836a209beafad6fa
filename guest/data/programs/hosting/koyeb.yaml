names: [koyeb]
traits: [contacts]
commands:
  - '* delete': delete service
examples:
  koyeb apps delete shop: delete service
