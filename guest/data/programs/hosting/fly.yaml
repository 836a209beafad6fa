names: [fly, flyctl]
traits: [fetches]
options:
  context: [-a, --app]
  unattended: [-y, --yes]
  value: [-c, --config]
  help: [-h]
commands:
  - auth token: reveal secret
  - scale count 0: stop service
  - secrets unset: delete secret
  - ... destroy|delete|remove|rm: delete service
  - ... list|ls|show|status|logs: read service
  - deploy: deploy service
  - ... create|console|run: change service
examples:
  fly volumes destroy vol_1: delete service
  fly deploy: deploy service
