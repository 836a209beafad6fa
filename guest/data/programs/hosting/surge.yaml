names: [surge]
commands:
  - teardown: delete service
examples:
  surge teardown shop.surge.sh: delete service
