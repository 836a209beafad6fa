names: [az]
traits: [fetches]
options:
  context: [--subscription]
  target: [-n, --name]
  value: [-g, --resource-group, -o, --output, --query, -f, --file, --source, -l, --location]
  unattended: [-y, --yes]
  help: [-h]
  dry-run: [--what-if]
commands:
  - extension|config|cache|bicep|find: nothing
  - account clear: nothing
  - role assignment create: grant identity
  - rest -m|--method=delete|DELETE: delete service
  - ... create-for-rbac|set-policy: grant identity
  - ... credential reset: grant identity
  - ... delete|delete-batch|purge|remove|reset|uninstall: delete service
  - ... deallocate: stop service
  - ... get-access-token|list-keys|show-connection-string: reveal secret
  - ... secret|secrets|keys show: reveal secret
  - ... keys list: reveal secret
  - ... upload|upload-batch: then upload
  - ... list|show|wait|tail: read service
  - ... create|update|invoke: change service
examples:
  az extension remove -n a: nothing
  az vm extension delete -n a: delete service
