names: [mc, mcli]
traits: [fetches]
commands:
  - rb|rm: delete storage
  - mirror --remove: delete storage, then copy
  - anonymous set public|download|upload: grant storage
  - admin * remove|rm: delete identity
  - cp|mv|put|pipe|mirror: then copy
examples:
  mc rb --force store/shop: delete storage
