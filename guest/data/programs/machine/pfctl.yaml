names: [pfctl]
commands:
  - -d|-f|-F: change machine
examples:
  pfctl -d: change machine
