names: [dart, flutter]
traits: [open]
options:
  dry-run: [-n]
commands:
  - pub publish: publish release
examples:
  dart pub publish: publish release
