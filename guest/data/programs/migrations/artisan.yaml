names: [artisan]
traits: [open]
options:
  context: [--env]
  dry-run: [--pretend]
environment: [APP_ENV]
commands:
  - key:generate --force: change secret
  - db:wipe|migrate:fresh|migrate:reset|migrate:refresh: delete database
examples:
  php artisan migrate:fresh --env=testing: delete database in testing
