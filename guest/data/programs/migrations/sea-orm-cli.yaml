names: [sea-orm-cli]
commands:
  - migrate fresh|refresh|reset: delete database
examples:
  sea-orm-cli migrate fresh: delete database
