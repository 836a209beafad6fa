names: [influx]
handler: statements
options:
  statement: [-execute]
commands:
  - delete: delete database
  - bucket|org delete: delete database
examples:
  influx bucket delete -n shop: delete database
