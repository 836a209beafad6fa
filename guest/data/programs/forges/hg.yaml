names: [hg]
traits: [open]
options:
  value: [-r, -m, -R]
commands:
  - revert -a|--all: discard worktree
  - revert .: discard worktree
  - update|up -C|--clean: discard worktree
  - purge|strip !-p|--print: discard worktree
examples:
  hg revert --all: discard worktree
