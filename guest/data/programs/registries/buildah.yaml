names: [buildah]
traits: [open]
commands:
  - push: publish release
examples:
  buildah push shop: publish release
