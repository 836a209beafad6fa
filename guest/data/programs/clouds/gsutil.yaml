names: [gsutil]
traits: [fetches]
options:
  value: [-o, -h, -u, -i, -x, -a, -z]
  flag: [-m, -r, -R, -q, -f]
commands:
  - rsync -n: offline
  - rm|rb: delete storage
  - rsync -d: delete storage, then copy
  - cp|mv|rsync: then copy
  - iam|acl|defacl ch|set: grant storage
examples:
  gsutil rsync -n -d dist gs://shop: nothing
  gsutil -m rm -r gs://shop: delete storage
