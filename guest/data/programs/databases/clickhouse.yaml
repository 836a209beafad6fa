names: [clickhouse, clickhouse-client]
handler: statements
options:
  statement: [-q, --query]
  script: [--queries-file]
examples:
  clickhouse-client --query='drop table a': delete database
