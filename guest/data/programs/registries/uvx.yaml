names: [uvx]
traits: [pypi]
handler: run-package
options:
  value: [-p, -w, --python, --with, --from, --directory, --index, --env-file]
  flag: [-q, --isolated]
examples:
  uvx twine upload dist/a.whl: publish release
