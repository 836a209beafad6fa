names: [aws-vault]
traits: [open]
commands:
  - exec: then run-marked
  - export: reveal secret
  - remove|rm: delete secret
examples:
  aws-vault exec prod -- aws s3 rb s3://shop: delete storage
