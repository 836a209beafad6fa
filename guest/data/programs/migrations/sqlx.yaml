names: [sqlx]
commands:
  - database|db drop|reset: delete database
examples:
  sqlx database reset: delete database
