names: [getent]
commands:
  - shadow|gshadow: reveal secret
examples:
  getent shadow: reveal secret
