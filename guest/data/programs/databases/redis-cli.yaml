names: [redis-cli, valkey-cli, keydb-cli]
traits: [any-case]
handler: input-statements
options:
  value: [-h, -p, -a, -n, -u, -s, --user, --pass]
  flag: [--tls, --raw, --no-auth-warning, -c]
commands:
  - flushall|flushdb: delete database
  - del|unlink <unknown>: delete database
  - shutdown nosave: delete database
examples:
  redis-cli -n 2 FLUSHDB: delete database
  redis-cli get flushall: nothing
