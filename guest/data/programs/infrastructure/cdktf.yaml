names: [cdktf]
options:
  unattended: [--auto-approve]
  help: [-h]
commands:
  - destroy: delete infrastructure
  - deploy|apply: deploy infrastructure
examples:
  cdktf destroy: delete infrastructure
