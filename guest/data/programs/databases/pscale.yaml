names: [pscale]
traits: [fetches]
commands:
  - shell: then statements
  - '* delete': delete service
  - deploy-request deploy: deploy service, in production
examples:
  pscale database delete shop: delete service
