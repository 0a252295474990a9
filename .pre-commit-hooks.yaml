# Any file can be a prompt, and a submodule can hold a base, so the hooks take every type.
# pre-commit names no deleted file, so they also run when there is none.
# One process sees the whole change, and shows each mistake once.
- id: wf-validate
  name: wf validate
  description: Builds wf, and checks the workflows that a commit touches.
  language: rust
  entry: wf validate --changed
  args: [--]
  types: []
  always_run: true
  require_serial: true

- id: wf-validate-system
  name: wf validate
  description: Checks the workflows that a commit touches, with the wf on PATH.
  language: system
  entry: wf validate --changed
  args: [--]
  types: []
  always_run: true
  require_serial: true

- id: wf-docs
  name: wf docs --check
  description: Builds wf, and checks that the workflows' generated pages are up to date.
  language: rust
  entry: wf docs --check
  pass_filenames: false
  always_run: true

- id: wf-docs-system
  name: wf docs --check
  description: Checks that the workflows' generated pages are up to date, with the wf on PATH.
  language: system
  entry: wf docs --check
  pass_filenames: false
  always_run: true
