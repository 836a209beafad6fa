names: [dbmate]
commands:
  - drop: delete database
examples:
  dbmate drop: delete database
