names: [cypher-shell]
handler: statements
options:
  script: [-f, --file]
examples:
  cypher-shell 'drop database shop': delete database
