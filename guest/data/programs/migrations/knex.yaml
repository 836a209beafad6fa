names: [knex]
options:
  context: [--env]
environment: [NODE_ENV]
commands:
  - migrate:rollback --all: delete database
examples:
  knex migrate:rollback --all: delete database
