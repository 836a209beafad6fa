names: [yc]
traits: [contacts]
commands:
  - config: nothing
  - ... delete: delete service
  - ... list|get: read service
examples:
  yc compute instance delete web: delete service
