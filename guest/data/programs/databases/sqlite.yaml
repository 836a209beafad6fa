names: [sqlite, litecli, duckdb]
traits: [one-dash]
handler: file-statements
options:
  statement: [-c, -s, -cmd]
  script: [-init, -f]
  value: [-separator]
examples:
  sqlite3 app.db 'drop table a': delete database
  'sqlite3 :memory: ''drop table a''': nothing
