names: [pm2]
traits: [open]
commands:
  - kill: stop process
  - delete|del|stop all: stop process
examples:
  pm2 delete all: stop process
  pm2 delete web: nothing
