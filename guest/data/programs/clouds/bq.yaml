names: [bq]
traits: [fetches]
options:
  context: [--project_id]
  value: [--location, --format, --dataset_id]
  dry-run: [--dry_run]
commands:
  - rm|truncate: delete storage
  - add-iam-policy-binding|set-iam-policy: grant storage
  - query: then statements
examples:
  bq rm -r shop: delete storage
