names: [argo]
traits: [contacts]
commands:
  - delete -A|--all|--all-namespaces: delete cluster
  - cron|template|cluster-template delete: delete cluster
examples:
  argo delete --all: delete cluster
