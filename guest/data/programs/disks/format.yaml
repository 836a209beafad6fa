names: [format]
traits: [any-case, discreet]
commands:
  - ... c:|d:|e:|f:|g:|/q|/y: erase disk
examples:
  'format D:': erase disk
