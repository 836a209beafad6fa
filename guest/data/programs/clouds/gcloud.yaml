names: [gcloud]
traits: [fetches]
environment: [CLOUDSDK_CORE_PROJECT]
options:
  context: [--project, --configuration]
  value: [--account, --zone, --region, --format, --filter, --verbosity, --impersonate-service-account]
  flag: [-r, --recursive]
  unattended: [-q, --quiet]
  help: [-h]
  statement: [--sql, --ddl]
commands:
  - components|config|topic|help: nothing
  - storage rsync --delete-unmatched-destination-objects: delete storage, then copy
  - storage cp|mv|rsync: then copy
  - storage rm: delete storage
  - ... delete|destroy|purge|reset|remove|remove-iam-policy-binding: delete service
  - ... instances stop: stop service
  - ... add-iam-policy-binding|set-iam-policy: grant identity
  - ... service-accounts keys create: grant identity
  - ... print-access-token|print-identity-token|access: reveal secret
  - ... execute-sql|ddl: then statements
  - ... list|ls|describe|read|tail|cat: read service
  - ... create|update|ssh|call|execute: change service
examples:
  gcloud components remove kubectl: nothing
  gcloud --project shop compute instances delete list: delete service in shop
  gcloud compute instances describe delete: read service
