names: [oci]
traits: [fetches]
options:
  context: [--profile]
  help: [-h]
  value: [--file]
commands:
  - ... delete|terminate|bulk-delete|bulk-delete-versions|schedule-deletion|remove: delete service
  - os object put: then upload
  - ... list|get: read service
examples:
  oci compute instance terminate --instance-id a: delete service
