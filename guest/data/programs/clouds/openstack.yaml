names: [openstack]
traits: [fetches]
options:
  context: [--os-cloud]
  help: [-h]
commands:
  - ... delete|purge|remove|rebuild: delete service
  - ... list|show|help: read service
  - ... create: create service
examples:
  openstack server delete web: delete service
