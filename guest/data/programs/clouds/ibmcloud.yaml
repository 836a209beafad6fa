names: [ibmcloud]
traits: [fetches]
commands:
  - plugin: nothing
  - ... delete|rm|remove|*-delete|*-rm: delete service
  - ... list|ls|get: read service
examples:
  ibmcloud is instance-delete web: delete service
