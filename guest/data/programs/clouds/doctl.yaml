names: [doctl]
traits: [fetches]
options:
  context: [--context]
  unattended: [-f, --force]
  help: [-h]
commands:
  - auth|serverless uninstall|remove: nothing
  - ... delete|del|rm|remove|destroy|delete-selective|rebuild: delete service
  - ... power-off|shutdown: stop service
  - ... list|ls|get|logs: read service
  - ... create: create service
examples:
  doctl compute droplet delete web: delete service
