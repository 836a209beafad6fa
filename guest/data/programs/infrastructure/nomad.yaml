names: [nomad]
traits: [fetches, one-dash]
options:
  context: [-namespace]
  help: [-h]
commands:
  - stop: stop service
  - job stop: stop service
  - node drain -enable: stop cluster
  - '* delete|purge|deregister': delete service
examples:
  nomad job stop -purge shop: stop service
