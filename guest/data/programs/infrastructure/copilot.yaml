names: [copilot]
traits: [open]
options:
  context: [-e, --env]
  unattended: [--yes]
commands:
  - app|env|svc|job|task|pipeline delete: delete infrastructure
  - deploy: deploy infrastructure
examples:
  copilot app delete: delete infrastructure
