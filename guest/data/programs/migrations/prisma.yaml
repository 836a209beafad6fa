names: [prisma]
traits: [open]
options:
  value: [--schema, --url]
  script: [--file]
  help: [-h]
environment: [NODE_ENV]
commands:
  - migrate reset: delete database
  - db push --force-reset|--accept-data-loss: delete database
  - migrate diff --shadow-database-url: delete database
  - db execute: then statements
examples:
  prisma migrate reset --force: delete database
  prisma migrate dev --name reset: nothing
  prisma migrate diff --shadow-database-url $DB: delete database
