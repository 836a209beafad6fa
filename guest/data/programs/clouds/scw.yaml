names: [scw]
traits: [fetches]
options:
  context: [-p, --profile]
  help: [-h]
commands:
  - config: nothing
  - ... delete|terminate|purge|remove: delete service
  - ... list|get: read service
examples:
  scw instance server terminate 7: delete service
