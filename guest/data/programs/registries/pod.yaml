names: [pod]
commands:
  - trunk push: publish release
  - trunk delete|deprecate: delete release
examples:
  pod trunk push: publish release
