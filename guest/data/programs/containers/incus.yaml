names: [incus, lxc]
traits: [open]
commands:
  - delete|rm: delete volume
  - storage delete: delete volume
  - storage volume delete: delete volume
examples:
  incus delete web: delete volume
