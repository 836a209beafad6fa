names: [make, gmake, just, task, project task]
traits: [open]
environment: [RAILS_ENV, MIX_ENV, NODE_ENV, APP_ENV]
commands:
  - ... db:drop|db:drop:all|db:reset|db:purge|db:wipe|db:migrate:reset|migrate:fresh|migrate:reset|migrate:refresh|schema:drop: delete database
examples:
  npm run db:reset: delete database
