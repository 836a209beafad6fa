names: [brew, scoop]
traits: [open]
commands:
  - install|fetch|update|upgrade: then install
  - uninstall|remove|rm|unlink: delete package
examples:
  brew uninstall jq: delete package
