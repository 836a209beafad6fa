names: [upsun, platform]
traits: [contacts]
options:
  context: [-e, --environment]
commands:
  - '*:delete': delete service
  - sql|db:sql: then statements
examples:
  upsun environment:delete: delete service
