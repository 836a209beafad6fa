names: [modal]
traits: [open]
commands:
  - app stop: stop service
  - volume|secret|dict|queue|environment delete|rm|clear: delete storage
examples:
  modal app stop shop: stop service
