names: [firebase]
traits: [fetches]
options:
  context: [-P, --project]
  value: [--only, --except]
  unattended: [-f, --force]
  help: [-h]
commands:
  - '*:delete|*:remove|*:destroy|*:uninstall|*:prune|hosting:disable': delete service
  - functions:secrets:access: reveal secret
  - deploy: deploy service
examples:
  firebase firestore:delete --all-collections: delete service
