names: [cloud-nuke]
commands:
  - aws|gcp: delete infrastructure
examples:
  cloud-nuke aws: delete infrastructure
