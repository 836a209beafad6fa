names: [gh, glab]
traits: [fetches, discreet]
handler: forge
options:
  context: [-R, --repo]
  value: [-X, -f, -F, -H, -t, -b, -q, -d, -m, -n, --method, --field, --raw-field, --header, --input, --title, --body,
    --body-file, --notes, --notes-file, --jq, --json, --template, --desc, --env-file]
  help: [-h]
commands:
  - completion: offline
  - auth token: reveal secret, offline
  - auth status -t|--show-token: reveal secret
  - gist|snippet create|new|edit: create service
  - release create|upload --draft: create release
  - release create|upload: publish release
  - cache|label|alias|extension|run: nothing
  - repo delete|archive: delete repository
  - '* delete|archive|delete-asset|remove': delete service
  - secret set: grant secret
  - ssh-key|gpg-key|deploy-key add: grant identity
  - repo deploy-key add|delete: grant identity
  - repo edit --visibility: grant repository
  - repo create --public --push: publish release
  - repo sync --force: delete history
  - repo rename|transfer: change repository
  - api */protection|*/rulesets* -X|--method=PUT|PATCH|put|patch: bypass review
  - api graphql -f|-F=*mutation*delete*: delete service
  - pr merge --admin: bypass review
  - api */comments/*|*/labels/*|*/reactions/*|*/caches*: nothing
  - api -X|--method=DELETE|delete|Delete: delete service
  - api gists|/gists -f|-F|--input|--field|--raw-field: create service
  - '* list|view|status|diff|checks': read repository
examples:
  gh release create v1: publish release
  gh repo delete a/b: delete repository
  gh pr view delete: read repository
