names: [deno, jsr]
traits: [open]
commands:
  - publish: publish release
examples:
  deno publish: publish release
