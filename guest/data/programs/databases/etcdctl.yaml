names: [etcdctl]
commands:
  - del --prefix|--from-key: delete database
  - member remove: delete cluster
examples:
  etcdctl del --prefix /: delete database
