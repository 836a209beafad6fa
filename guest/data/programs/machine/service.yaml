names: [service, rc-service]
commands:
  - '* stop': change machine
examples:
  service nginx stop: change machine
