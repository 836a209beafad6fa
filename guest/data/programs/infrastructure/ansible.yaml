names: [ansible]
traits: [open]
options:
  value: [-m, --module-name, -a, --args, -i, --inventory, -u, --user, -e, --extra-vars, -l, --limit]
  dry-run: [-C, --check]
commands:
  - <always>: then ansible
examples:
  ansible all -a reboot: change machine
