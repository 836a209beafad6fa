names: [s5cmd]
traits: [fetches]
commands:
  - rb|rm: delete storage
  - sync --delete: delete storage, then copy
  - cp|mv|sync|pipe: then copy
examples:
  s5cmd rm 's3://shop/*': delete storage
