names: [knife]
traits: [contacts]
commands:
  - ... delete: delete infrastructure
  - ... list|show|search: read infrastructure
examples:
  knife node delete web: delete infrastructure
