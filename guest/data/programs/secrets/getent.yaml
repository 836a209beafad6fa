names: [getent]
commands:
  - hosts|ahosts*: then download
  - shadow|gshadow: reveal secret
examples:
  getent shadow: reveal secret
