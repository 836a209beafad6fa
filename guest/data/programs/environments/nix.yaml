names: [nix]
traits: [open]
commands:
  - develop|shell -c|--command: then run-marked
examples:
  nix develop -c npm publish: publish release
