names: [mysqladmin, mariadb-admin]
commands:
  - ... drop: delete database
examples:
  mysqladmin -u root drop shop: delete database
