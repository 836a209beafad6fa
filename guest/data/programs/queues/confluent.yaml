names: [confluent]
traits: [contacts]
commands:
  - local|context: nothing
  - ... delete: delete queue
  - ... list|describe: read queue
examples:
  confluent kafka topic delete orders: delete queue
