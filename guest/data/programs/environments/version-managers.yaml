names: [rbenv, pyenv, asdf, volta, fnm, devbox]
traits: [open]
commands:
  - exec|run: then run
examples:
  pyenv exec twine upload a.whl: publish release
