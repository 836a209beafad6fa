names: [rails, rake]
traits: [open]
options:
  context: [-e, --environment]
environment: [RAILS_ENV]
commands:
  - RAILS_ENV=test: nothing
  - ... db:schema:load|db:structure:load|db:fixtures:load|VERSION=0: delete database
  - ... db:drop|db:drop:*|db:reset|db:purge|db:purge:*|db:truncate_all|db:migrate:reset|db:seed:replant: delete database
examples:
  RAILS_ENV=test bin/rails db:create db:reset: delete database in test
  rails db:schema:load: delete database
