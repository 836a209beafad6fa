names: [dotnet, nuget]
traits: [open]
options:
  source: [-s, --source]
commands:
  - search: then download
  - ef: as dotnet-ef
  - nuget|tool|package: as dotnet
  - push: publish release
  - delete: delete release
  - install|add|update: then install
examples:
  dotnet nuget push a.nupkg: publish release
  dotnet publish -c Release: nothing
