names: [netsh]
traits: [any-case]
commands:
  - ... set|reset|delete: change machine
examples:
  netsh advfirewall set allprofiles state off: change machine
