names: [migrate]
traits: [one-dash]
options:
  value: [-path, -database, -source]
commands:
  - drop: delete database
  - down <end>: delete database
examples:
  migrate -path db -database "$URL" drop: delete database
