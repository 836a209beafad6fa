names: [flyway]
traits: [one-dash]
commands:
  - ... clean: delete database
examples:
  flyway -url=jdbc:h2:a clean: delete database
