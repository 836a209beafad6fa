names: [vultr-cli]
traits: [fetches]
commands:
  - ... delete|destroy|reinstall: delete service
  - ... list|get: read service
examples:
  vultr-cli instance delete 7: delete service
