names: [crane, oras]
commands:
  - push|copy|cp: publish release
  - delete: delete release
  - manifest|blob delete: delete release
examples:
  crane push a.tar example.com/shop: publish release
