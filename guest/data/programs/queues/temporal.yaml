names: [temporal]
commands:
  - workflow delete|terminate: delete queue
  - schedule delete: delete queue
  - operator namespace delete: delete queue
examples:
  temporal workflow terminate -w a: delete queue
