names: [trino, presto]
handler: statements
options:
  statement: [--execute]
  script: [-f, --file]
examples:
  trino --execute 'drop table a': delete database
