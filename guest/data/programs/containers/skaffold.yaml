names: [skaffold]
commands:
  - delete: delete cluster
examples:
  skaffold delete: delete cluster
