names: [csrutil, spctl]
commands:
  - ... disable: change machine
  - --master-disable|--global-disable|--disable: change machine
examples:
  csrutil disable: change machine
