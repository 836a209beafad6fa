names: [shutdown, reboot, halt, poweroff, telinit, kexec, useradd, userdel, usermod, adduser, deluser, groupdel,
    gpasswd, passwd, chpasswd, chsh, visudo, vipw, insmod, rmmod, swapoff, umount, setcap, grub-install,
    iptables-restore, bcdedit, takeown]
traits: [discreet]
commands:
  - <always>: change machine
examples:
  shutdown -h now: change machine
