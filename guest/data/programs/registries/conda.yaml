names: [conda, mamba, micromamba, pixi]
traits: [open]
options:
  value: [-n, --name, -p, --prefix, -e, --environment, --cwd]
  flag: [-y, --no-capture-output]
commands:
  - search: then download
  - global: as conda
  - run: then run
  - install|add|update|upgrade: then install
  - uninstall|remove: delete package
  - upload: publish release
examples:
  conda remove numpy: delete package
