names: [consul]
traits: [fetches, one-dash]
commands:
  - leave|force-leave: stop cluster
  - ... delete|deregister: delete service
  - ... get|list|read: read service
  - ... put: change service
examples:
  consul kv delete -recurse shop/: delete service
