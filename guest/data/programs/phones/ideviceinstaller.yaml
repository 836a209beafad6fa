names: [ideviceinstaller]
commands:
  - uninstall: delete device
  - -U|--uninstall: delete device
examples:
  ideviceinstaller uninstall com.example.shop: delete device
