names: [tmux]
commands:
  - kill-server !-L|-S: stop process
examples:
  tmux kill-server: stop process
  tmux -L trial kill-server: nothing
