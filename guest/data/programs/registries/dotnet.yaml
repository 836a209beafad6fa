names: [dotnet, nuget]
traits: [open]
options:
  source: [-s, --source]
commands:
  - ef: as dotnet-ef
  - nuget|tool: as dotnet
  - push: publish release
  - delete: delete release
  - install|add|update: then install
examples:
  dotnet nuget push a.nupkg: publish release
  dotnet publish -c Release: nothing
