names: [eksctl]
traits: [fetches]
commands:
  - delete|drain|deregister: delete cluster
examples:
  eksctl delete cluster --name shop: delete cluster
