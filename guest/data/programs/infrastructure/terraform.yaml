names: [terraform, tofu, tflocal]
traits: [one-dash]
environment: [TF_WORKSPACE]
options:
  value: [-chdir, -var, -var-file, -target, -out, -state, -replace, -parallelism, -lock-timeout, -backend-config]
  flag: [-no-color, -json, -compact-warnings, -refresh-only]
  unattended: [-auto-approve]
  help: [-h]
commands:
  - destroy|taint|force-unlock: delete infrastructure
  - apply -destroy: delete infrastructure
  - state rm|push: delete infrastructure
  - workspace delete: delete infrastructure
  - apply *: deploy infrastructure, unattended
  - apply: deploy infrastructure
  - plan|show|output: read infrastructure
examples:
  terraform -chdir=infra destroy: delete infrastructure
  terraform apply plan.bin: deploy infrastructure, unattended
  echo yes | terraform apply: deploy infrastructure, unattended
  terraform plan -destroy: read infrastructure
