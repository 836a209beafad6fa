names: [cilium]
traits: [contacts]
commands:
  - uninstall: delete cluster
examples:
  cilium uninstall: delete cluster
