names: [helm]
traits: [contacts]
options:
  context: [--kube-context]
  value: [-n, --namespace, -f, --values, --set, --kubeconfig]
  help: [-h]
commands:
  - template|lint|version|completion: offline
  - uninstall|delete|del|un: delete cluster
  - push: publish release
  - install|upgrade|rollback: change cluster
examples:
  helm uninstall shop -n prod: delete cluster
