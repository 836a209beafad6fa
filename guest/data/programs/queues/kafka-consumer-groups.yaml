names: [kafka-consumer-groups, kafka-consumer-groups.sh]
commands:
  - --delete|--delete-offsets|--execute: delete queue
examples:
  kafka-consumer-groups --group a --reset-offsets --to-latest --execute: delete queue
