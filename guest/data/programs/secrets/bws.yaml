names: [bws]
traits: [open]
commands:
  - secret get|list: reveal secret
  - secret|project delete: delete secret
examples:
  bws secret delete 7: delete secret
