names: [kamal]
traits: [open]
options:
  context: [-d, --destination]
commands:
  - remove: delete service
  - app|accessory|proxy remove: delete service
  - deploy|redeploy: deploy service
examples:
  kamal remove: delete service
