names: [pip]
traits: [open, pypi]
options:
  value: [-r, -e, -c, -t, --requirement, --target, --python, --prefix]
  source: [-i, -f, --index-url, --extra-index-url, --find-links]
  flag: [-q, -U, -y, --upgrade, --user]
commands:
  - index|search: then download
  - install|download: then install
  - uninstall: delete package
examples:
  pip uninstall -y requests: delete package
