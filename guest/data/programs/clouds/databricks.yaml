names: [databricks]
traits: [fetches]
options:
  context: [-p, --profile, -t, --target]
  unattended: [--auto-approve]
  help: [-h]
commands:
  - bundle destroy: delete infrastructure
  - fs cp: then copy
  - '* delete|rm|permanent-delete|delete-*|reset|uninstall': delete service
examples:
  databricks bundle destroy: delete infrastructure
