names: [mix]
traits: [open]
environment: [MIX_ENV]
commands:
  - ... ecto.drop*|ecto.reset*: delete database
  - ecto.rollback --all: delete database
  - hex.publish|hex.retire: publish release
examples:
  mix ecto.reset: delete database
