names: [sops]
traits: [open]
commands:
  - -d|--decrypt: reveal secret
  - decrypt: reveal secret
examples:
  sops -d a.enc.yaml: reveal secret
