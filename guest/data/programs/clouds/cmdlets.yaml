names: [remove-az*, remove-s3*, remove-ec2*, remove-rds*, remove-ddb*, remove-iam*, remove-cfn*, remove-eks*,
    remove-gcs*, remove-gce*, remove-mg*, remove-aduser, remove-adgroup*]
traits: [one-dash, any-case]
options:
  dry-run: [-whatif]
  target: [-name]
commands:
  - <always>: delete service
examples:
  Remove-AzResourceGroup -Name shop: delete service
  Remove-S3Bucket -BucketName shop -WhatIf: delete service, dry run
