names: [vssadmin, wbadmin]
traits: [any-case, discreet]
commands:
  - delete: erase disk
examples:
  vssadmin delete shadows /all: erase disk
