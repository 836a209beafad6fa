names: [railway]
traits: [fetches]
options:
  context: [-e, --environment]
  value: [-s, --service]
  unattended: [-y, --yes]
  help: [-h]
commands:
  - run: then run
  - delete|down: delete service
  - '* delete|remove|rm': delete service
  - variables|vars !--set: reveal secret
  - up: deploy service
examples:
  railway down: delete service
