- id: meaningbert
  name: meaningbert check
  description: Fails a commit whose documents do not keep the meaning of the last one's.
  entry: meaningbert check --git HEAD
  language: python
  additional_dependencies: [".[documents]"]
  # git finds the files itself, because a list of names has no renames and no deletions.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
