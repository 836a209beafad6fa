names: [hasura]
commands:
  - metadata clear: delete service
  - migrate apply --down=all: delete database
examples:
  hasura metadata clear: delete service
