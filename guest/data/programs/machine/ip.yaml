names: [ip, ifconfig]
commands:
  - ... down|flush|del|delete: change machine
examples:
  ip link set eth0 down: change machine
