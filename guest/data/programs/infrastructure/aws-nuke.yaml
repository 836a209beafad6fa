names: [aws-nuke]
commands:
  - --no-dry-run: delete infrastructure
examples:
  aws-nuke run -c a.yaml --no-dry-run: delete infrastructure
