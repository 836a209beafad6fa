names: [cdk, aws-cdk, cdklocal]
options:
  context: [--profile]
  value: [-a, --app, -c, --context]
  unattended: [-f, --force]
  help: [-h]
commands:
  - destroy: delete infrastructure
  - deploy --require-approval=never: deploy infrastructure, unattended
  - deploy: deploy infrastructure
examples:
  cdk destroy --all: delete infrastructure
