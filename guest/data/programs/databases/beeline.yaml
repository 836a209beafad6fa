names: [beeline, hive, spark-sql]
handler: statements
options:
  statement: [-e]
  script: [-f]
examples:
  beeline -e 'drop table a': delete database
