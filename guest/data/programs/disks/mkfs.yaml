names: [mkfs*, newfs*, mkswap, mkdosfs, mkntfs]
traits: [discreet]
handler: format
examples:
  mkfs -t ext4 /dev/sda: erase disk
  mkfs.ext4 /dev/sdb1: erase disk
  mkfs.ext4 /tmp/disk.img: nothing
