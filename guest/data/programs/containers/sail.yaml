names: [sail]
traits: [open]
commands:
  - artisan: as artisan
  - down -v|--volumes: delete volume
examples:
  sail artisan db:wipe: delete database
