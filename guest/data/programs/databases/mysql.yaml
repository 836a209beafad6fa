names: [mysql, mariadb, mycli, mysqlsh]
handler: statements
options:
  statement: [-e, --execute]
  value: [-h, -P, -u, -D, -S]
examples:
  mysql -e 'truncate orders': delete database
