names: [xcrun]
traits: [open]
commands:
  - simctl erase all: delete device
  - simctl erase|delete|uninstall: delete disposable
  - devicectl device uninstall: delete device
  - altool --upload-app|--upload-package: publish release
examples:
  xcrun simctl erase booted: delete disposable
