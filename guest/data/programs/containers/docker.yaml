names: [docker, podman, nerdctl, finch]
traits: [discreet]
options:
  context: [-c, --context, --connection]
  value: [-H, --host, --config, -l, --log-level, --tlscacert, --tlscert, --tlskey, --namespace, --filter]
  flag: [-D, --debug, -f, --force]
commands:
  - compose: as docker-compose
  - container prune: delete container
  - image rm <unknown>: delete volume
  - image|buildx|builder rm !-a|--all: nothing
  - container|image|buildx|builder: as docker
  - run|create|exec: as docker run
  - service create: as docker run
  - volume rm|remove|prune: delete volume
  - system prune -a|--all|--volumes: delete volume
  - system|machine reset: delete volume
  - stack|service|swarm rm|remove|down|leave: delete cluster
  - rm|rmi|kill -a|--all: delete volume
  - rm|rmi|kill <unknown>: delete volume
  - rm|rmi|kill * <unknown>: delete volume
  - rm -v|--volumes: delete volume
  - rm *test*|*tmp*|*temp* <end>: delete disposable
  - rm: delete container
  - system prune: delete container
  - push localhost*|127.0.0.1*: nothing
  - push: publish release
  - manifest push: publish release
  - build|bake --push: publish release
  - cp: then container-copy
  - pull|search: then download
  - attach !--no-stdin: then attach
examples:
  docker compose -f a.yml down -v: delete volume
  docker volume prune -f: delete volume
  docker rm -fv db: delete volume
  docker rm -f workbench: delete container
  docker image rm shop: nothing
