names: [npm]
traits: [open, npm]
options:
  value: [-C, --prefix, -w, --workspace, --tag, -p, --package, -c, --call]
  source: [--registry]
  flag: [-g, --global, -s, --silent, -y, --yes, -D, --save-dev, --workspaces, --if-present, --no]
commands:
  - view|v|info|show|search|find|docs|repo|bugs: then download
  - exec|x: then run-package
  - run|run-script: as project task
  - install|i|add|ci|update|upgrade: then install
  - uninstall|remove|rm|un|r|unlink: delete package
  - publish: publish release
  - unpublish|deprecate: delete release
  - owner add|rm: grant identity
  - access set|grant: grant identity
  - token create: reveal secret
  - config * *_auth*: reveal secret
examples:
  npm --loglevel warn publish: publish release
  npm run publish: nothing
