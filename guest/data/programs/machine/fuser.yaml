names: [fuser]
commands:
  - -k|--kill: stop process
examples:
  fuser -k 3000/tcp: stop process
