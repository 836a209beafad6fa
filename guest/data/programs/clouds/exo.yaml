names: [exo]
traits: [contacts]
commands:
  - config: nothing
  - ... delete|rm|rb: delete service
  - ... list|show: read service
examples:
  exo compute instance delete web: delete service
