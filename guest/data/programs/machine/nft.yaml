names: [nft]
commands:
  - flush*|delete*|add*: change machine
examples:
  nft flush ruleset: change machine
