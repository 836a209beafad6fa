names: [b2]
traits: [fetches]
commands:
  - rm|delete-*: delete storage
  - bucket|key delete: delete storage
  - sync --delete: delete storage, then copy
  - sync: then copy
examples:
  b2 rm --recursive b2://shop: delete storage
