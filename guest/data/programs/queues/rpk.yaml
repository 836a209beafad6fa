names: [rpk]
commands:
  - topic|group delete|trim-prefix: delete queue
examples:
  rpk topic delete orders: delete queue
