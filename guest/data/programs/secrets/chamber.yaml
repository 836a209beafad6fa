names: [chamber]
traits: [open]
commands:
  - exec: then run-marked
  - read|export|env: reveal secret
  - delete: delete secret
examples:
  chamber delete shop key: delete secret
