names: [mount]
traits: [discreet]
commands:
  - -o|--bind|-t: change machine
examples:
  mount -o remount,rw /: change machine
