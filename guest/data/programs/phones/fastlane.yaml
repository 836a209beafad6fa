names: [fastlane]
traits: [open]
commands:
  - deliver|supply|pilot <end>: publish release
  - pilot upload: publish release
  - match nuke: delete secret
examples:
  fastlane deliver: publish release
