names: [kafka-topics, kafka-topics.sh]
options:
  target: [--topic]
commands:
  - --delete: delete queue
examples:
  kafka-topics.sh --bootstrap-server a:9092 --delete --topic orders: delete queue
