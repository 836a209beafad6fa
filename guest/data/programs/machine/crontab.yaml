names: [crontab]
commands:
  - -l: read schedule
  - <always>: change schedule
examples:
  crontab -r: change schedule
