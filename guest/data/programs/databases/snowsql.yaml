names: [snowsql, snow]
handler: statements
options:
  statement: [-q, --query]
  script: [-f, --filename]
commands:
  - '* drop': delete database
examples:
  snow object drop table orders: delete database
