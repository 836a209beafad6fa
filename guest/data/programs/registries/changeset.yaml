names: [changeset]
commands:
  - publish: publish release
examples:
  changeset publish: publish release
