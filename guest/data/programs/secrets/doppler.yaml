names: [doppler]
traits: [open]
options:
  context: [-c, --config]
  value: [-p, --project, --command]
commands:
  - run: then run
  - secrets|projects|configs|environments delete: delete secret
examples:
  doppler secrets delete KEY: delete secret
