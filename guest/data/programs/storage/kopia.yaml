names: [kopia]
commands:
  - snapshot delete|expire --delete: delete storage
examples:
  kopia snapshot delete k1 --delete: delete storage
