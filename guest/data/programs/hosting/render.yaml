names: [render]
traits: [fetches]
options:
  statement: [-c, --command]
commands:
  - '* delete': delete service
  - psql: then statements
examples:
  render services delete srv-1: delete service
