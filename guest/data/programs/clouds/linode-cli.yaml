names: [linode-cli, linode, lin]
traits: [fetches]
commands:
  - '* delete|rm|del|rb|rebuild|*-delete': delete service
  - linodes shutdown: stop service
examples:
  linode-cli linodes delete 7: delete service
