names: [sanity]
commands:
  - dataset|documents delete: delete database
  - undeploy: delete service
examples:
  sanity dataset delete staging: delete database
