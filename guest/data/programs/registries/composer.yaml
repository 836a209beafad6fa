names: [composer]
traits: [open]
commands:
  - search|show: then download
  - global: as composer
  - exec: then run
  - run|run-script: as project task
  - install|require|update|upgrade: then install
  - remove: delete package
examples:
  composer remove a/b: delete package
