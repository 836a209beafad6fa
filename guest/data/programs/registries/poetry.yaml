names: [poetry, pipenv, pdm, hatch, rye, flit]
traits: [open, pypi]
options:
  value: [-C, -r, -e, -p, -G, --directory, --project, --group, --python, --with]
  source: [-i, --index, --source]
commands:
  - search: then download
  - self: as poetry
  - run: then run
  - install|add|sync|update|upgrade: then install
  - uninstall|remove: delete package
  - publish: publish release
examples:
  poetry publish --build: publish release
