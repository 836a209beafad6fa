names: [dropdb, dropuser, pg_dropcluster, pg_resetwal]
options:
  value: [-h, -p, -U]
commands:
  - <always>: delete database
examples:
  dropdb shop: delete database
