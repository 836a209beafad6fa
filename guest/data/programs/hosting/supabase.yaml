names: [supabase]
traits: [fetches]
options:
  value: [--workdir, --db-url]
  context: [--project-ref]
  help: [-h]
commands:
  - db reset: delete database
  - migration down: delete database
  - stop --no-backup: delete volume
  - secrets unset: delete secret
  - '* delete|rm|remove': delete service
  - storage cp: then copy
examples:
  supabase db reset --linked: delete database
