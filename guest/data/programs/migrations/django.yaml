names: [manage.py, django-admin, django]
traits: [open]
options:
  value: [--settings, --database]
environment: [APP_ENV]
commands:
  - flush|reset_db|reset_schema: delete database
  - migrate * zero: delete database
examples:
  python manage.py flush --noinput: delete database
  python manage.py test flush: nothing
