names: [infisical]
traits: [open]
options:
  context: [-e, --env]
  value: [--path, --projectId, -c, --command]
commands:
  - run: then run
  - secrets delete: delete secret
examples:
  infisical secrets delete KEY: delete secret
