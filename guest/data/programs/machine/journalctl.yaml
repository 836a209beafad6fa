names: [journalctl]
commands:
  - --vacuum*: change machine
examples:
  journalctl --vacuum-time=1s: change machine
