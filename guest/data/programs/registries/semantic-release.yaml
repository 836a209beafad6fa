names: [semantic-release, release-it]
options:
  dry-run: [-d, --noop]
  help: [-h]
commands:
  - <end>: publish release
  - publish|major|minor|patch: publish release
examples:
  npx semantic-release: publish release
