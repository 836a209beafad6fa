names: [drush]
commands:
  - sql:drop|sql-drop|site:install|site-install|si: delete database
  - sql:query|sql-query|sqlq: then statements
examples:
  drush sql:drop: delete database
