names: [pass, gopass]
commands:
  - show|grep: reveal secret
  - rm|remove|delete: delete secret
examples:
  pass show shop: reveal secret
