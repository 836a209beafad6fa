names: [talosctl]
traits: [contacts]
commands:
  - reset: delete cluster
  - shutdown: stop cluster
examples:
  talosctl reset -n 10.0.0.2: delete cluster
