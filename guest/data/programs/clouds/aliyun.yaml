names: [aliyun]
traits: [fetches]
options:
  context: [--profile]
commands:
  - oss rm: delete storage
  - oss cp|sync: then copy
  - '* Delete*|Release*|DELETE': delete service
examples:
  aliyun ecs DeleteInstance --InstanceId a: delete service
