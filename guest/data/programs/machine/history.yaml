names: [history]
commands:
  - -c: change machine
examples:
  history -c: change machine
