names: [cockroach]
handler: statements
options:
  statement: [-e, --execute]
  script: [-f, --file]
commands:
  - node decommission: delete cluster
examples:
  cockroach sql -e 'drop table a': delete database
