names: [kops]
traits: [fetches]
commands:
  - delete -y|--yes: delete cluster, unattended
  - delete secret|secrets|sshpublickey: delete secret
  - update|rolling-update -y|--yes: deploy infrastructure, unattended
examples:
  kops delete cluster shop --yes: delete cluster, unattended
