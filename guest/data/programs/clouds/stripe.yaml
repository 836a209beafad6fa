names: [stripe]
traits: [fetches]
commands:
  - delete: delete service
  - '* delete': delete service
examples:
  stripe delete /v1/customers/cus_1: delete service
