names: [cabal]
traits: [open]
commands:
  - upload --publish: publish release
examples:
  cabal upload --publish a.tar.gz: publish release
