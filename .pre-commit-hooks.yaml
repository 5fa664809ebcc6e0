# Both use the installed snapshot: run `vulngraph update` first, and daily.
- id: vulngraph
  name: vulngraph audit of the change
  description: Fails if the commit brings in a dependency that the policy blocks, or if any is malware.
  entry: vulngraph --offline audit --base HEAD
  language: golang
  pass_filenames: false
  always_run: true
- id: vulngraph-all
  name: vulngraph audit of the repository
  description: Fails if the policy blocks any dependency, old or new.
  entry: vulngraph --offline audit
  language: golang
  pass_filenames: false
  always_run: true
