names: [twine, maturin]
commands:
  - upload|publish: publish release
examples:
  twine upload dist/a.whl: publish release
