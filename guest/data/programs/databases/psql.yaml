names: [psql, pgcli, usql]
handler: statements
options:
  statement: [-c, --command]
  script: [-f, --file]
  value: [-h, -p, -U, -d, -v]
examples:
  psql -h db -c 'DROP DATABASE shop': delete database
  psql -c 'select 1': nothing
