names: [kubectl, oc, k, kubecolor]
traits: [contacts]
options:
  context: [--context]
  value: [-n, --namespace, -f, --filename, -l, --selector, -o, --output, -c, --container, -k, --kubeconfig, -s,
    --server, -v, --as, --as-group, --user, --cluster, --token, --request-timeout]
  flag: [--force, --now, --wait, --ignore-not-found, -i, --stdin, -t, --tty]
  help: [-h]
commands:
  - completion|kustomize|version: offline
  - delete po|pod|pods|job|jobs|jobs.batch|pods,jobs|jobs,pods !--all|-A|--all-namespaces: delete disposable
  - delete pod/*|pods/*|po/*|job/*|jobs/*|job.batch/* <end>: delete disposable
  - delete pod/*|job/* pod/*|job/*: delete disposable
  - delete|drain: delete cluster
  - adm drain|prune: delete cluster
  - scale --replicas=0: stop cluster
  - apply|replace --prune|--force: delete cluster
  - create clusterrolebinding: grant cluster
  - create token: reveal secret
  - create secret: create secret
  - apply|create|replace|patch|scale: change cluster
  - exec|rsh: then pod
  - run|debug|attach -i|--stdin: then pod
  - get secret* -o|--output=name|wide|*metadata*|*.type*: read secret
  - get secret* -o|--output: reveal secret
  - config --raw|--flatten: reveal secret
  - get|describe|logs: read cluster
examples:
  kubectl delete pod web: delete disposable
  kubectl --tls-server-name x delete ns prod: delete cluster
  kubectl --context prod get ns delete: read cluster in prod
