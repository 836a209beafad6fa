names: [mongorestore]
options:
  dry-run: [--dryRun]
commands:
  - --drop: delete database
examples:
  mongorestore --drop dump: delete database
