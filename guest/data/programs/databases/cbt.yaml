names: [cbt]
traits: [contacts]
commands:
  - deletetable|deleteinstance|deletecluster|deletefamily|deleteallrows: delete database
examples:
  cbt deletetable orders: delete database
