names: [pnpm, yarn]
traits: [open, npm]
options:
  value: [-C, --dir, --cwd, -F, --filter, -p, --package, --tag]
  source: [--registry]
  flag: [-r, --recursive, -w, --workspace-root, -g, -s, --silent, -D]
environment: [NODE_ENV]
commands:
  - view|info|search: then download
  - global|npm: as pnpm
  - workspace *: as pnpm
  - exec|dlx: then run-package
  - run: as project task
  - install|i|add|update|upgrade|fetch: then install
  - uninstall|remove|rm|un|unlink: delete package
  - publish: publish release
  - unpublish|deprecate: delete release
  - config * *_auth*: reveal secret
  - db:drop|db:drop:all|db:reset|db:purge|db:wipe|db:migrate:reset|migrate:fresh|migrate:reset|migrate:refresh|schema:drop: delete database
  - test|start|build|env|link|patch: nothing
  - '*': then run-binary
examples:
  yarn npm publish: publish release
  pnpm -r publish: publish release
