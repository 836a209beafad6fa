names: [mise]
traits: [open]
commands:
  - install|upgrade: then download
  - exec|x: then run-marked
  - run: as project task
examples:
  mise exec node@22 -- npm publish: publish release
