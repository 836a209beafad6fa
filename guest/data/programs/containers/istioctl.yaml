names: [istioctl]
traits: [contacts]
commands:
  - uninstall: delete cluster
examples:
  istioctl uninstall --purge: delete cluster
