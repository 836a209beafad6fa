names: [azcopy]
traits: [fetches]
commands:
  - remove|rm: delete storage
  - sync --delete-destination=true: delete storage, then copy
  - copy|cp|sync: then copy
examples:
  azcopy rm https://shop.blob.core.windows.net/a: delete storage
