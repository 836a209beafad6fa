names: [tea]
traits: [contacts]
commands:
  - repos|repo|releases|release|organizations|org delete|rm: delete repository
examples:
  tea repos delete --name shop: delete repository
