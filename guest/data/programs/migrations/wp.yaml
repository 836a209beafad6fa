names: [wp]
commands:
  - db drop|reset|clean: delete database
  - site empty: delete database
  - db query: then statements
examples:
  wp db reset: delete database
