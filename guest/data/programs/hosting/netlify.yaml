names: [netlify, ntl]
traits: [fetches]
options:
  value: [-d, --dir, -s, --site, -m, --message]
  help: [-h]
commands:
  - '*:delete|env:unset': delete service
  - api delete*: delete service
  - deploy -p|--prod|--prod-if-unlocked: deploy service, in production
  - deploy: deploy service
examples:
  netlify sites:delete 7: delete service
  netlify deploy --prod: deploy service in production
