names: [dotnet-ef]
commands:
  - database drop: delete database
  - database update 0: delete database
examples:
  dotnet ef database drop: delete database
