names: [ceph]
commands:
  - osd pool delete|rm: delete storage
  - osd purge|destroy: delete storage
  - fs rm: delete storage
examples:
  ceph osd pool delete shop shop --yes-i-really-really-mean-it: delete storage
