names: [shopify]
commands:
  - theme delete: delete service
  - theme publish: deploy service, in production
  - theme push -l|--live|-p|--publish: deploy service, in production
examples:
  shopify theme delete: delete service
