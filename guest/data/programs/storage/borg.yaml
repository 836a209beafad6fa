names: [borg]
traits: [fetches]
options:
  dry-run: [-n]
  help: [-h]
commands:
  - delete|prune|repo-delete: delete storage
examples:
  borg delete /srv/backup: delete storage
