names: [launchctl]
traits: [discreet]
commands:
  - load|unload|bootstrap|bootout|remove|disable|submit: change machine
examples:
  launchctl bootout gui/501/shop: change machine
