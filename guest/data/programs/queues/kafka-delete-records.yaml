names: [kafka-delete-records, kafka-delete-records.sh]
commands:
  - <always>: delete queue
examples:
  kafka-delete-records --offset-json-file a.json: delete queue
