names: [amplify]
options:
  unattended: [-y, --yes]
commands:
  - delete|remove: delete infrastructure
  - '* remove': delete infrastructure
  - push|publish: deploy infrastructure
examples:
  amplify delete: delete infrastructure
