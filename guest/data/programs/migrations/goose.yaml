names: [goose]
traits: [one-dash, open]
options:
  value: [-dir]
commands:
  - reset: delete database
  - postgres|mysql|sqlite3|mssql|clickhouse * reset: delete database
examples:
  goose postgres "$URL" reset: delete database
