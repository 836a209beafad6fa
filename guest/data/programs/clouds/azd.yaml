names: [azd]
traits: [fetches]
options:
  context: [-e, --environment]
  unattended: [--force, --no-prompt]
  dry-run: [--preview]
  help: [-h]
commands:
  - down: delete infrastructure
  - up|provision: deploy infrastructure
examples:
  azd down --purge: delete infrastructure
