names: [pg_restore]
options:
  value: [-d, -h, -p, -U, -f, -j, -F]
  flag: [-v, -O, -x]
commands:
  - -c|--clean: delete database
examples:
  pg_restore --clean -d shop a.dump: delete database
