names: [hcloud]
traits: [fetches]
options:
  context: [--context]
  help: [-h]
commands:
  - context: nothing
  - '* delete|rebuild|reset': delete service
  - server poweroff|shutdown: stop service
examples:
  hcloud server delete web: delete service
