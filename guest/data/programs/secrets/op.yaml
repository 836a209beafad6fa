names: [op]
traits: [open]
options:
  value: [--env-file, --account, --vault]
commands:
  - run: then run
  - item|vault|document|user|group delete|remove|rm: delete secret
examples:
  op item delete Shop: delete secret
