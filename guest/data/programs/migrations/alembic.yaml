names: [alembic]
options:
  value: [-c, --config, -n, --name, -x]
  dry-run: [--sql]
environment: [APP_ENV]
commands:
  - downgrade base: delete database
examples:
  alembic downgrade base: delete database
