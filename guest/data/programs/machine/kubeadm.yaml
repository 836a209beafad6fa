names: [kubeadm]
commands:
  - reset: change machine
examples:
  kubeadm reset: change machine
