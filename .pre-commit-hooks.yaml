- id: mem-check
  name: mem check
  description: Check the memories that this commit touches, or outside a commit all of them.
  entry: memcli check --staged
  language: python
  pass_filenames: false
  always_run: true
  # Notices do not fail the hook, and pre-commit would hide them.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
