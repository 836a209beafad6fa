names: [diesel]
commands:
  - database drop|reset: delete database
  - migration revert|redo -a|--all: delete database
examples:
  diesel database reset: delete database
