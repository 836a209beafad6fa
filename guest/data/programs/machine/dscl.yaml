names: [dscl]
traits: [one-dash]
commands:
  - -delete|-create|-passwd|-append: change machine
examples:
  dscl . -delete /Users/dev: change machine
