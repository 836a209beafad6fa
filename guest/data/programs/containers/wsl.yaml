names: [wsl, wslconfig]
traits: [any-case]
commands:
  - /u|/unregister: delete volume
  - --unregister: delete volume
examples:
  wslconfig /u Ubuntu: delete volume
