# The hooks whose ids end in -system run the wf on PATH, and build nothing.

# Any file can be a prompt, and a submodule can hold a base, so the hook takes every type.
# pre-commit names no deleted file, so it also runs when there is none.
# One process sees the whole change, and shows each mistake once.
- id: wf-validate-system
  name: wf validate
  description: Checks the workflows that a commit touches, with the wf on PATH.
  language: system
  entry: wf validate --changed
  args: [--]
  types: []
  always_run: true
  require_serial: true

- id: wf-fmt-system
  name: wf fmt
  description: Formats the KDL workflows, scenarios and settings in a commit, with the wf on PATH.
  language: system
  entry: wf fmt
  args: [--]
  files: \.kdl$

- id: wf-docs-system
  name: wf docs --check
  description: Checks that the workflows' generated pages are up to date, with the wf on PATH.
  language: system
  entry: wf docs --check
  pass_filenames: false
  always_run: true

# These two compile wf first, which takes minutes. They serve a team that has no wf on PATH and no wheel.
- id: wf-validate
  name: wf validate
  description: Builds wf, and checks the workflows that a commit touches.
  language: rust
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
