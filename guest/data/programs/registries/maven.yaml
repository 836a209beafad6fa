names: [mvn, mvnw]
traits: [open]
options:
  value: [-f, -P, -pl, -s, -D]
commands:
  - ... deploy|deploy:*|release:perform: publish release
  - ... flyway:clean|liquibase:dropAll: delete database
examples:
  mvn clean deploy: publish release
