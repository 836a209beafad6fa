names: [bundle]
traits: [open, gems]
options:
  source: [-s, --source, --git]
commands:
  - exec: then run
  - install|add|update: then install
  - remove: delete package
examples:
  bundle exec rake db:drop: delete database
