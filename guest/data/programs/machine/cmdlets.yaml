names: [restart-computer, stop-computer, stop-service, remove-service, set-mppreference, add-mppreference,
    new-localuser, remove-localuser, add-localgroupmember, clear-eventlog, set-netfirewallprofile]
traits: [one-dash, any-case]
options:
  dry-run: [-whatif]
commands:
  - <always>: change machine
examples:
  Stop-Computer: change machine
