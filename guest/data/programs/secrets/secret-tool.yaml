names: [secret-tool, keyring]
commands:
  - lookup|search|get: reveal secret
  - clear|del: delete secret
examples:
  secret-tool lookup service shop: reveal secret
