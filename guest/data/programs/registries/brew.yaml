names: [brew, scoop]
traits: [open]
commands:
  - search|info: then download
  - install|fetch|update|upgrade: then install
  - uninstall|remove|rm|unlink: delete package
examples:
  brew uninstall jq: delete package
