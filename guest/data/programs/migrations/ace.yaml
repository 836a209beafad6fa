names: [ace]
traits: [open]
environment: [NODE_ENV]
commands:
  - db:wipe|db:truncate|migration:fresh|migration:reset|migration:refresh: delete database
examples:
  node ace migration:fresh: delete database
