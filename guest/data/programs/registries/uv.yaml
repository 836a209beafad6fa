names: [uv]
traits: [open, pypi]
options:
  value: [-r, -e, -p, -w, --python, --package, --group, --extra, --with, --from, --project, --directory, --env-file]
  source: [-i, -f, --index, --default-index, --index-url, --extra-index-url, --find-links]
  flag: [-q, -m, --module, --frozen, --locked, --no-sync, --no-project, --isolated, --all-extras, --dev]
commands:
  - tool run: then run-package
  - pip|tool|self: as uv
  - run: then run
  - install|add|sync|upgrade|update: then install
  - uninstall|remove: delete package
  - publish: publish release
examples:
  uv publish: publish release
