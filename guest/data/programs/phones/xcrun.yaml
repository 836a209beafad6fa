names: [xcrun]
traits: [open]
commands:
  - simctl erase|delete|uninstall: delete disposable
  - devicectl device uninstall: delete device
  - altool --upload-app|--upload-package: publish release
examples:
  xcrun simctl erase all: delete disposable
