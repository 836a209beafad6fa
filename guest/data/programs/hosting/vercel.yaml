names: [vercel, vc]
traits: [fetches]
options:
  context: [--target]
  unattended: [-y, --yes]
  value: [-t, --token, -S, --scope, --cwd, -A, --local-config, -e, --env, -b, --build-env, -m, --meta]
  flag: [--prebuilt, --force]
  help: [-h]
commands:
  - remove|rm: delete service
  - '* remove|rm': delete service
  - promote|rollback: deploy service, in production
  - build|dev|pull|env|list|ls|logs|inspect|link|whoami|help: nothing
  - --prod: deploy service, in production
  - deploy: deploy service
  - <end>: deploy service
examples:
  vercel rm shop: delete service
  vercel build --prod: nothing
  vercel --prod: deploy service in production
