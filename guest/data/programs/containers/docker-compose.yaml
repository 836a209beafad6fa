names: [docker-compose, podman-compose]
traits: [discreet]
options:
  value: [-f, --file, --profile, --env-file, --project-directory, --ansi, --progress, --parallel]
  context: [-p, --project-name]
commands:
  - run|exec: as docker run
  - down -v|--volumes: delete volume
  - rm -v|--volumes: delete volume
  - up -V|--renew-anon-volumes: delete volume
  - rm|kill <unknown>: delete volume
  - push: publish release
  - build --push: publish release
  - cp: then container-copy
  - pull: then download
  - attach !--no-stdin: then attach
examples:
  docker-compose down --volumes: delete volume
