names: [aws, awslocal]
traits: [fetches]
environment: [AWS_PROFILE]
options:
  context: [--profile]
  value: [--region, --output, --query, --endpoint-url, --ca-bundle, --color, --cli-read-timeout,
    --cli-connect-timeout, --exclude, --include, --body, --filters, --storage-class, --content-type, --cache-control]
  flag: [--debug, --no-cli-pager, --no-verify-ssl, --no-paginate, --no-sign-request, --recursive, --force, --quiet]
  statement: [--query-string, --sql, --statement]
  target: [--bucket, --name, --instance-ids, --db-instance-identifier, --stack-name, --table-name]
commands:
  - '* * help': offline
  - s3 rb|rm: delete storage
  - s3 sync --delete: delete storage, then copy
  - s3 cp|mv|sync --acl=public*: grant storage, then copy
  - s3 cp|mv|sync: then copy
  - s3api put-object --acl=public*: grant storage, then upload
  - s3api put-object: then upload
  - s3api put-bucket-policy|put-bucket-acl|put-object-acl: grant storage
  - s3api create-bucket --acl=public*: grant storage
  - s3api delete-*: delete storage
  - iam attach-*-policy|put-*-policy|create-access-key|create-login-profile|add-user-to-group|update-assume-role-policy: grant identity
  - '* authorize-security-group-ingress|set-iam-policy': grant service
  - '* delete-*|terminate-*|purge-*|deregister-*|batch-delete-*|remove-*|admin-delete-*|delete|schedule-key-deletion|close-account|leave-organization': delete service
  - '* stop-instances|stop-db-*|stop-logging|disable-key': stop service
  - '* get-secret-value|batch-get-secret-value|get-session-token|export-credentials|get-login-password|get-authorization-token|assume-role': reveal secret
  - ssm --with-decryption: reveal secret
  - configure get *secret*|*token*: reveal secret
  - '* execute-statement|start-query-execution': then statements
  - '* ls|get-*|list-*|describe-*': read service
examples:
  aws s3 rb help: nothing
  aws --profile prod s3 rb s3://shop: delete storage in prod
  aws ec2 terminate-instances --dry-run: delete service, dry run
  aws athena start-query-execution --query-string 'drop table a': delete database
  aws logs describe-log-groups delete: read service
