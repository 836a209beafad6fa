names: [helmfile]
traits: [contacts]
options:
  context: [-e, --environment]
  value: [-f, --file, -l, --selector]
  help: [-h]
commands:
  - template|lint|version: offline
  - destroy|delete: delete cluster
examples:
  helmfile destroy: delete cluster
