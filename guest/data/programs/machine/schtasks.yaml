names: [schtasks, register-scheduledtask, unregister-scheduledtask]
traits: [any-case]
commands:
  - /query: read schedule
  - <always>: change schedule
examples:
  schtasks /Query: read schedule
