names: [sf]
traits: [contacts]
options:
  context: [-o, --target-org]
commands:
  - org delete scratch: delete disposable
  - data|project|org delete: delete service
examples:
  sf data delete bulk --sobject Account: delete service
