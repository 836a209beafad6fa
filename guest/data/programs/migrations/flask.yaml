names: [flask]
traits: [open]
options:
  value: [-A, --app]
commands:
  - db downgrade base: delete database
examples:
  flask db downgrade base: delete database
