names: [go]
traits: [open]
commands:
  - get|install: then install
examples:
  go get example.com/a@latest: nothing
