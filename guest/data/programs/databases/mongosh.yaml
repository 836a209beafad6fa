names: [mongosh, mongo]
handler: statements
options:
  statement: [--eval]
  script: [-f, --file]
examples:
  mongosh --eval 'db.dropDatabase()': delete database
