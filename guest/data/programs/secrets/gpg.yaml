names: [gpg, gpg2]
commands:
  - --export-secret-key*: reveal secret
  - --export-secret-subkeys: reveal secret
  - --delete-secret-*: delete secret
examples:
  gpg --export-secret-keys: reveal secret
