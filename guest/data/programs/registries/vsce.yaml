names: [vsce, ovsx]
commands:
  - publish: publish release
  - unpublish: delete release
examples:
  vsce publish: publish release
