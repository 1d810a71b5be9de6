- id: condor-policy
  name: condor-policy
  description: Lint an HTCondor pool's configuration
  entry: packaging/pre-commit-hook
  language: script
  # A finding may rest on any host's files, or on one that was deleted.
  pass_filenames: false
  always_run: true
