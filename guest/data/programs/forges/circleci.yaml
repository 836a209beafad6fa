names: [circleci]
traits: [contacts]
commands:
  - context delete|remove-secret: delete secret
  - orb publish: publish release
examples:
  circleci context delete github shop ci: delete secret
