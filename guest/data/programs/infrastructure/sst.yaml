names: [sst]
options:
  context: [--stage]
commands:
  - remove: delete infrastructure
  - secret|secrets|state remove: delete infrastructure
  - deploy: deploy service
  - shell: then run
examples:
  sst remove: delete infrastructure
