names: [limactl]
traits: [open]
commands:
  - delete|remove|rm|factory-reset: delete volume
examples:
  limactl delete default: delete volume
