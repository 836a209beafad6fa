names: [dotenvx]
traits: [open]
options:
  value: [-f, -e, --env-file, --env]
commands:
  - run: then run
examples:
  dotenvx run -f .env.ci -- prisma migrate reset: delete database
