names: [atlas]
traits: [fetches]
commands:
  - config: nothing
  - schema clean: delete database
  - schema apply --auto-approve: deploy infrastructure, unattended
  - migrate rm: nothing
  - ... delete|rm|terminate: delete service
  - ... list|ls|describe: read service
examples:
  atlas schema clean -u sqlite://a.db: delete database
