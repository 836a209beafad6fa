names: [docker run]
traits: [discreet]
handler: container
options:
  value: [-v, -e, -p, -w, -u, -h, -l, -m, --volume, --mount, --env, --env-file, --publish, --workdir, --user, --name,
    --network, --net, --entrypoint, --platform, --label, --memory, --cpus, --restart, --add-host, --cap-add, --device,
    --pid, --gpus, --pull, --hostname, --tmpfs, --security-opt, --ulimit, --shm-size]
  flag: [-i, -t, -d, -T, -P, --interactive, --tty, --detach, --rm, --init, --privileged, --no-deps, --service-ports,
    --build, --read-only]
examples:
  docker run --privileged -v /:/host img tool --dry-run: grant host
  docker run --cidfile a --privileged img: grant host
  docker run --rm img tool --privileged: nothing
