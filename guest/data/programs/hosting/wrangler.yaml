names: [wrangler]
traits: [fetches]
options:
  context: [-e, --env]
  value: [-c, --config]
  statement: [--command]
  script: [--file]
  unattended: [-y, --yes]
  help: [-h]
commands:
  - d1 execute: then statements
  - ... delete --local: delete disposable
  - ... delete|purge|remove: delete service
  - deploy|publish: deploy service
  - r2 object put: then upload
  - ... list|get|tail|info: read service
  - ... create|put|dev: change service
examples:
  wrangler d1 execute shop --command 'drop table a': delete database
  wrangler r2 bucket delete shop: delete service
