names: [liquibase]
commands:
  - dropAll|drop-all: delete database
examples:
  liquibase drop-all: delete database
