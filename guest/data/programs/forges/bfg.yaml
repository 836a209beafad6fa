names: [bfg, git-filter-repo]
commands:
  - --analyze: read history
  - <always>: delete history
examples:
  bfg --delete-files id_rsa: delete history
