names: [direnv]
traits: [open]
commands:
  - exec *: then run
examples:
  direnv exec . npm publish: publish release
