names: [celery]
traits: [open]
options:
  value: [-A, --app, -b, --broker]
commands:
  - purge: delete queue
examples:
  celery -A shop purge: delete queue
