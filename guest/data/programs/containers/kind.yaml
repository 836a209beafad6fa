names: [kind]
commands:
  - delete: delete disposable
examples:
  kind delete cluster: delete disposable
