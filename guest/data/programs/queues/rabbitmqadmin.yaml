names: [rabbitmqadmin]
commands:
  - delete|purge: delete queue
  - '* delete|purge': delete queue
examples:
  rabbitmqadmin delete queue name=orders: delete queue
