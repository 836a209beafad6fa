names: [sequelize, sequelize-cli]
options:
  context: [--env]
environment: [NODE_ENV]
commands:
  - db:drop|db:migrate:undo:all|db:seed:undo:all: delete database
examples:
  sequelize db:migrate:undo:all: delete database
