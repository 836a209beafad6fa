names: [vault, bao]
traits: [fetches, one-dash]
options:
  context: [-namespace]
  value: [-address, -field, -format, -mount]
  help: [-h]
commands:
  - delete: delete secret
  - kv delete|destroy: delete secret
  - kv metadata delete: delete secret
  - secrets|auth|audit disable: delete secret
  - policy|namespace delete: delete secret
  - token|lease revoke: delete secret
  - operator seal: stop secret
  - policy write: grant secret
  - read: reveal secret
  - kv get: reveal secret
  - print token: reveal secret
examples:
  vault kv destroy -versions=1 secret/shop: delete secret
