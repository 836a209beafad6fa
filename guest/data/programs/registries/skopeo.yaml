names: [skopeo]
commands:
  - delete: delete release
  - copy * docker://*: publish release
examples:
  skopeo delete docker://example.com/shop: delete release
