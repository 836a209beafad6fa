names: [gem]
traits: [open, gems]
options:
  value: [-v, --version]
  source: [-s, --source]
commands:
  - search|info|list|specification: then download
  - install|i|fetch|update: then install
  - uninstall: delete package
  - push: publish release
  - yank: delete release
examples:
  gem push a.gem: publish release
