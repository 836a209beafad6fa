names: [systemctl]
traits: [discreet]
options:
  flag: [--user, --now, --no-pager, -q, --quiet]
commands:
  - stop|disable|mask|kill|enable|isolate|poweroff|reboot|halt|suspend|hibernate|rescue|emergency: change machine
examples:
  systemctl --now disable sshd: change machine
  systemctl status reboot: nothing
