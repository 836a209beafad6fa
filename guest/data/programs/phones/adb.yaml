names: [adb]
options:
  context: [-s]
  value: [-t, -H, -P]
  flag: [-d]
commands:
  - -e: nothing
  - -s=emulator-*: nothing
  - uninstall !-k: delete device
  - shell pm clear|uninstall !-k: delete device
  - shell cmd package clear|uninstall !-k: delete device
  - shell rm /data/local/tmp/* <end>: delete disposable
  - shell rm|dd|mkfs*: delete device
  - shell pm*clear*|pm*uninstall*|rm*-r*|rm*-fr*: delete device
  - shell recovery --wipe_data: erase device
examples:
  adb -s emulator-5554 uninstall com.example.shop: nothing
  adb uninstall com.example.shop: delete device
  adb shell rm -rf /sdcard/DCIM: delete device
  adb shell 'pm clear com.example.shop': delete device
