names: [kwallet-query]
commands:
  - -r|--read-password: reveal secret
examples:
  kwallet-query -r shop kdewallet: reveal secret
