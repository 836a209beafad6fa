names: [eas, eas-cli]
options:
  context: [--branch, --channel]
commands:
  - submit: publish release
  - update: deploy service
  - '*:delete': delete service
examples:
  eas submit -p ios: publish release
