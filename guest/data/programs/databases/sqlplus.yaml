names: [sqlplus]
handler: statements
examples:
  echo 'drop table a;' | sqlplus shop: delete database
