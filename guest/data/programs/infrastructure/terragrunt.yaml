names: [terragrunt]
traits: [one-dash]
options:
  value: [-working-dir, -terragrunt-working-dir]
  flag: [-all]
  unattended: [-non-interactive, -terragrunt-non-interactive, -auto-approve]
commands:
  - run-all apply !-destroy: deploy infrastructure, unattended
  - run apply -all|-non-interactive !-destroy: deploy infrastructure, unattended
  - apply -all|-non-interactive|-terragrunt-non-interactive !-destroy: deploy infrastructure, unattended
  - run-all|run: as terraform
  - destroy-all: delete infrastructure
  - backend delete: delete storage
  - <always>: as terraform
examples:
  terragrunt run-all destroy: delete infrastructure
  terragrunt apply -auto-approve: deploy infrastructure, unattended
