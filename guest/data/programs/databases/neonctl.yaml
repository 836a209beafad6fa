names: [neonctl, neon]
traits: [fetches]
commands:
  - branches|branch reset|restore: delete database
  - '* delete': delete service
examples:
  neonctl projects delete shop: delete service
