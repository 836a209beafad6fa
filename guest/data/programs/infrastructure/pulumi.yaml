names: [pulumi]
options:
  context: [-s, --stack]
  value: [-C, --cwd, -m, --message, -t, --target]
  unattended: [-y, --yes, -f, --skip-preview]
  dry-run: [--preview-only]
  help: [-h]
commands:
  - destroy|down|dn: delete infrastructure
  - stack|state|env rm|remove|delete: delete infrastructure
  - up|update: deploy infrastructure
  - --show-secrets: reveal secret
  - preview: read infrastructure
examples:
  pulumi destroy -s preview -y: delete infrastructure in preview, unattended
  pulumi preview -s destroy: read infrastructure in destroy
