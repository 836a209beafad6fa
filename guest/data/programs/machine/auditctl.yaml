names: [auditctl]
commands:
  - -d|-D|-e: change machine
examples:
  auditctl -D: change machine
