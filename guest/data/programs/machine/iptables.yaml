names: [iptables, ip6tables]
commands:
  - -F|-X|-P|-D|-A|-I|--flush|--policy|--delete|--append|--insert: change machine
examples:
  iptables -F: change machine
