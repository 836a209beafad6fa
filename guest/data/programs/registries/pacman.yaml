names: [pacman]
traits: [open]
commands:
  - -R|--remove: change machine
examples:
  pacman -Rns curl: change machine
