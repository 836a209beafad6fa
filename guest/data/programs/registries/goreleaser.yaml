names: [goreleaser]
commands:
  - release !--snapshot !--skip=*publish*: publish release
examples:
  goreleaser release --clean: publish release
