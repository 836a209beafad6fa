names: [heroku]
traits: [fetches]
options:
  context: [-a, --app, -r, --remote]
  unattended: [--confirm]
  help: [-h]
  statement: [-c, --command]
commands:
  - plugins:*|help: nothing
  - run|run:detached: then run
  - pg:reset|pg:backups:restore|pg:copy: delete database
  - destroy|*:destroy|*:delete|*:remove: delete service
  - ps:scale|scale *=0: stop service
  - access:add|members:add: grant identity
  - config|config:get|auth:token: reveal secret
  - pg:psql|psql: then statements
examples:
  heroku run -a shop rails db:drop: delete database
  heroku apps:destroy -a shop: delete service in shop
