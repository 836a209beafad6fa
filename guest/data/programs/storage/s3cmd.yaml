names: [s3cmd]
traits: [fetches]
options:
  dry-run: [-n]
  value: [-c, --config]
  flag: [-r, --recursive]
  help: [-h]
commands:
  - rb|del|rm: delete storage
  - sync --delete-removed: delete storage, then copy
  - setacl|setpolicy: grant storage
  - put|sync|cp|mv: then copy
examples:
  s3cmd rb s3://shop: delete storage
