names: [nodetool]
commands:
  - decommission|removenode|assassinate: delete cluster
examples:
  nodetool decommission: delete cluster
