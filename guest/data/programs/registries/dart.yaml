names: [dart, flutter]
traits: [open]
options:
  dry-run: [-n]
commands:
  - pub publish: publish release
  - install <end>: delete device
examples:
  flutter install: delete device
  dart pub publish: publish release
