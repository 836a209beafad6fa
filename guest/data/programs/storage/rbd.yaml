names: [rbd]
commands:
  - rm|remove: delete storage
  - snap|trash rm|purge: delete storage
examples:
  rbd rm pool/image: delete storage
