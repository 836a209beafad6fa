names: [jf, jfrog]
traits: [contacts]
commands:
  - rt del|delete|repo-delete|rdel: delete release
  - rt u|upload: publish release
examples:
  jf rt del libs/: delete release
