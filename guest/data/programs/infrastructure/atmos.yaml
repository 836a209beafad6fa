names: [atmos]
commands:
  - terraform: as terraform
examples:
  atmos terraform destroy vpc -s dev: delete infrastructure
