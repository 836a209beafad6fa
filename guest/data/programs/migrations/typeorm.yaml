names: [typeorm, typeorm-ts-node-commonjs, typeorm-ts-node-esm]
options:
  value: [-d, --dataSource]
environment: [NODE_ENV]
commands:
  - schema:drop: delete database
  - query: then statements
examples:
  typeorm -d src/data.ts schema:drop: delete database
