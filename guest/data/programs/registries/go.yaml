names: [go]
traits: [open]
commands:
  - list -versions: then download
  - list *@*: then download
  - get|install: then install
examples:
  go get example.com/a@latest: nothing
