names: [cryptsetup]
traits: [any-case, discreet]
commands:
  - luksformat|erase|lukserase|lukskillslot|luksremovekey|reencrypt: erase disk
examples:
  cryptsetup luksFormat /dev/sdb: erase disk
