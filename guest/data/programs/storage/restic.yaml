names: [restic]
traits: [fetches]
options:
  value: [-r, --repo, -p, --password-file]
  dry-run: [-n]
  help: [-h]
commands:
  - forget|prune: delete storage
  - key remove: delete secret
examples:
  restic -r /srv/backup forget --keep-last 1: delete storage
