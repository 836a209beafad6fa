names: [terramate]
commands:
  - run: then run
examples:
  terramate run -- terraform destroy: delete infrastructure
