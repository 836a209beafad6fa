names: [drizzle-kit]
environment: [NODE_ENV]
commands:
  - push|push:* --force: delete database
examples:
  drizzle-kit push --force: delete database
  drizzle-kit generate: nothing
