names: [cqlsh]
handler: statements
options:
  statement: [-e, --execute]
  script: [-f, --file]
examples:
  cqlsh -e 'drop keyspace shop': delete database
