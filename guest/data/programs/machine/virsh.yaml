names: [virsh, vboxmanage]
commands:
  - undefine|destroy|vol-delete|vol-wipe|pool-delete|unregistervm: change machine
examples:
  virsh -c qemu:///system undefine web: change machine
