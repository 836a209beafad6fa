names: [sysctl]
commands:
  - -w|--write: change machine
examples:
  sysctl -w vm.swappiness=1: change machine
