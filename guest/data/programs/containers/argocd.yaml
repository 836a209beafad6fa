names: [argocd]
traits: [fetches]
commands:
  - app sync --prune: delete cluster
  - '* delete|rm|delete-resource': delete cluster
examples:
  argocd app delete shop: delete cluster
