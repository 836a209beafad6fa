names: [rq]
commands:
  - empty: delete queue
examples:
  rq empty --all: delete queue
