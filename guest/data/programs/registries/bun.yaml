names: [bun]
traits: [open, npm]
options:
  value: [--cwd, --filter, -p, --package, -e, --eval]
  source: [--registry]
  flag: [-g, -d, -D, --bun]
environment: [NODE_ENV]
commands:
  - info: then download
  - x: then run-package
  - exec: then run
  - run: as project task
  - install|i|add|update: then install
  - remove|rm|uninstall|unlink: delete package
  - publish: publish release
  - db:drop|db:drop:all|db:reset|db:purge|db:wipe|db:migrate:reset|migrate:fresh|migrate:reset|migrate:refresh|schema:drop: delete database
examples:
  bun publish: publish release
