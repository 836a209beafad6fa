names: [gradle, gradlew]
traits: [open]
options:
  value: [-p, -x, --tests]
  dry-run: [-m]
commands:
  - ... publish|*:publish|publishPlugins|publishToSonatype|publishToMavenCentral: publish release
  - ... uninstall*|*:uninstall*: delete device
  - ... flywayClean: delete database
examples:
  ./gradlew clean publish: publish release
  ./gradlew publishToMavenLocal: nothing
