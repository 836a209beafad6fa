names: [btrfs, tmutil]
commands:
  - ... delete|deletelocalsnapshots: change machine
examples:
  btrfs subvolume delete /data: change machine
