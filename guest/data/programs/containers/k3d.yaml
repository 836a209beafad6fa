names: [k3d]
commands:
  - '* delete': delete disposable
examples:
  k3d cluster delete dev: delete disposable
