names: [serverless, sls]
options:
  context: [-s, --stage]
  value: [-r, --region, -c, --config, -f, --function]
  help: [-h]
commands:
  - remove: delete infrastructure
  - deploy list: read service
  - deploy: deploy service
examples:
  serverless remove --stage preview: delete infrastructure in preview
