names: [rclone]
traits: [fetches]
options:
  dry-run: [-n]
  value: [--config, --exclude, --include, --filter, --transfers, --exclude-from]
  flag: [-v, -P, --progress]
  help: [-h]
commands:
  - delete|deletefile|purge|cleanup|rmdirs: delete storage
  - sync: delete storage, then copy
  - copy|copyto|move|moveto|rcat: then copy
examples:
  rclone purge remote:shop: delete storage
