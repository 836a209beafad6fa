names: [gpart, gpt]
traits: [discreet]
commands:
  - destroy|remove|delete: erase disk
examples:
  gpart destroy ada0: erase disk
