# Any file can be a prompt, so the hooks take them all. pre-commit names no deleted file, so they
# also run when there is none. One process sees the whole change, and shows each mistake once.
- id: wf-validate
  name: wf validate
  description: Builds wf, and checks the workflows that a commit touches.
  language: rust
  entry: wf validate --changed
  args: [--]
  always_run: true
  require_serial: true

- id: wf-validate-system
  name: wf validate
  description: Checks the workflows that a commit touches, with the wf on PATH.
  language: system
  entry: wf validate --changed
  args: [--]
  always_run: true
  require_serial: true
