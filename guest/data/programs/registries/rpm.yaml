names: [rpm]
traits: [open]
commands:
  - -e|--erase: change machine
examples:
  rpm -e curl: change machine
