names: [hf, huggingface-cli]
commands:
  - repo|repo-files delete: delete repository
  - upload|upload-large-folder: publish release
examples:
  hf repo delete a/b: delete repository
