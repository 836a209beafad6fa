names: [lpass]
commands:
  - show|export: reveal secret
  - rm: delete secret
examples:
  lpass show shop: reveal secret
