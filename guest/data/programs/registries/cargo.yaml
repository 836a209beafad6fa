names: [cargo]
traits: [open, crates]
options:
  value: [-p, -C, -F, --package, --features, --target, --version, --tag, --branch, --manifest-path]
  source: [--git, --index, --registry]
  flag: [-q, --locked]
commands:
  - search|info: then download
  - +*: as cargo
  - install|add|fetch|update: then install
  - uninstall|remove|rm: delete package
  - publish: publish release
  - release -x|--execute: publish release
  - yank: delete release
  - owner -a|--add|-r|--remove: grant identity
  - sqlx: as sqlx
  - run: then cargo-run
examples:
  cargo +nightly publish: publish release
