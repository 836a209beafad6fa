names: [security]
commands:
  - find-generic-password|find-internet-password|dump-keychain|export: reveal secret
  - delete-keychain|delete-generic-password|delete-internet-password|delete-identity: delete secret
examples:
  security dump-keychain: reveal secret
