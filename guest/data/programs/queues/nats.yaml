names: [nats]
commands:
  - stream|str|s|consumer|kv|object rm|del|purge: delete queue
examples:
  nats stream purge ORDERS: delete queue
