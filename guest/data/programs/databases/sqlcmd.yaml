names: [sqlcmd, invoke-sqlcmd]
handler: statements
options:
  statement: [-q, -Q, -Query]
  script: [-i]
  value: [-S, -U, -P, -d]
examples:
  sqlcmd -Q 'drop table a': delete database
