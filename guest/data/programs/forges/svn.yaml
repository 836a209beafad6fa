names: [svn]
traits: [open]
options:
  value: [-r, -m]
commands:
  - revert -R|--recursive: discard worktree
  - revert .: discard worktree
  - cleanup --remove-unversioned: discard worktree
examples:
  svn revert -R src: discard worktree
