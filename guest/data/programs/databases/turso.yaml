names: [turso]
traits: [fetches]
commands:
  - db shell: then statements
  - ... destroy|remove: delete service
  - db tokens create: reveal secret
  - ... list|show: read service
examples:
  turso db destroy shop: delete service
