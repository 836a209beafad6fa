names: [convex]
commands:
  - import --replace|--replace-all: delete database
  - env remove|rm: delete secret
  - deploy: deploy service
examples:
  npx convex import --replace-all a.zip: delete database
