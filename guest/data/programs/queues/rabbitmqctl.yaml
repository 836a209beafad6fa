names: [rabbitmqctl]
options:
  value: [-n, --node, -p, --vhost]
commands:
  - reset|force_reset|purge_queue|delete_queue|delete_vhost|delete_user|forget_cluster_node: delete queue
  - stop|stop_app|shutdown: stop queue
examples:
  rabbitmqctl purge_queue orders: delete queue
