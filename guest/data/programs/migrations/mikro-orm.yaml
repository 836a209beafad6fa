names: [mikro-orm]
environment: [NODE_ENV]
commands:
  - schema:drop|schema:fresh -r|--run: delete database
  - migration:fresh: delete database
examples:
  mikro-orm schema:drop --run: delete database
