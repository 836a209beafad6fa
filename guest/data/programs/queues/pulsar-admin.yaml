names: [pulsar-admin, pulsarctl]
commands:
  - '* delete|delete-partitioned-topic|clear-backlog|truncate': delete queue
examples:
  pulsar-admin topics delete orders: delete queue
