names: [minikube]
options:
  value: [-p, --profile]
commands:
  - kubectl: then run-binary
  - delete: delete disposable
examples:
  minikube kubectl delete ns shop: delete cluster
