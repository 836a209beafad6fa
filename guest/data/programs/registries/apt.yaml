names: [apt, apt-get, aptitude, dnf, yum, zypper, apk, snap, port, choco, winget]
traits: [open]
options:
  value: [-o]
  flag: [-y, -q]
commands:
  - search: then download
  - install|add|download|update|upgrade: then install
  - remove|purge|erase|uninstall|del|rm: change machine
examples:
  apt-get purge openssh-server: change machine
