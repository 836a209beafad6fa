names: [wslconfig]
traits: [any-case]
commands:
  - /u|/unregister: delete volume
examples:
  wslconfig /u Ubuntu: delete volume
