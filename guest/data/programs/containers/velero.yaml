names: [velero]
traits: [fetches]
commands:
  - delete|uninstall: delete storage
  - '* delete': delete storage
examples:
  velero backup delete nightly: delete storage
