names: [qm, pct]
commands:
  - destroy: change machine
examples:
  qm destroy 100: change machine
