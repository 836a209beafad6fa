names: [dpkg]
traits: [open]
commands:
  - -r|-P|--remove|--purge: change machine
examples:
  dpkg -r curl: change machine
