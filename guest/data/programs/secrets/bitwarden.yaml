names: [bw]
commands:
  - get|export: reveal secret
  - delete: delete secret
examples:
  bw get password shop: reveal secret
