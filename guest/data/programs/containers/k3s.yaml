names: [k3s, microk8s, k0s]
traits: [open]
commands:
  - kubectl|helm: then run-binary
  - reset: delete cluster
examples:
  k3s kubectl delete ns shop: delete cluster
