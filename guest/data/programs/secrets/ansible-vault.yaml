names: [ansible-vault]
commands:
  - view|decrypt: reveal secret
examples:
  ansible-vault view a.yml: reveal secret
