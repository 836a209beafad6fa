names: [diskutil]
traits: [any-case, discreet]
commands:
  - ... erasedisk|erasevolume|zerodisk|randomdisk|secureerase|partitiondisk|reformat|deletecontainer|deletevolume: erase disk
examples:
  diskutil apfs deleteVolume disk2s1: erase disk
