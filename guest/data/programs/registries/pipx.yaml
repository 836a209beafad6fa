names: [pipx]
traits: [open, pypi]
options:
  value: [--spec, --python]
  source: [-i, --index-url]
commands:
  - run: then run-package
  - install|upgrade|inject: then install
  - uninstall|uninstall-all: delete package
examples:
  pipx uninstall black: delete package
