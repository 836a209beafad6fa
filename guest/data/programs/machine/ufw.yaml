names: [ufw]
commands:
  - ... enable|disable|reset|allow|delete|default: change machine
examples:
  ufw disable: change machine
