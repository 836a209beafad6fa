names: [sam]
options:
  context: [--config-env]
  target: [--stack-name]
  unattended: [--no-confirm-changeset, --no-prompts]
  help: [-h]
commands:
  - delete: delete infrastructure
  - deploy: deploy infrastructure
examples:
  sam delete --stack-name shop: delete infrastructure
