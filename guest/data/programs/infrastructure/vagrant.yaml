names: [vagrant]
options:
  unattended: [-f, --force]
  help: [-h]
commands:
  - destroy: delete infrastructure
  - snapshot delete: delete infrastructure
examples:
  vagrant destroy: delete infrastructure
