names: [console, symfony]
traits: [open]
options:
  context: [-e, --env]
  dry-run: [--dump-sql]
environment: [APP_ENV]
commands:
  - ... doctrine:database:drop|doctrine:schema:drop|d:d:d: delete database
  - ... doctrine:fixtures:load !--append: delete database
examples:
  php bin/console doctrine:database:drop --force: delete database
