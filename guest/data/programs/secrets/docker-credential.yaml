names: [docker-credential-*]
commands:
  - get: reveal secret
examples:
  docker-credential-pass get: reveal secret
  docker-credential-pass list: nothing
