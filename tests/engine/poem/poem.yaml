workflow: poem
format: 1
start: draft
goal: subject

inputs:
  subject: {type: string}
vars:
  todo: {type: list<string>, default: []}
types:
  critique: {schema: critique.json}

roles:
  writer: {writes: [poem.txt], hides: [critiques]}
  critic: {}

tables:
  weigh:
    given: {weight: {type: int}}
    gives: {matters: {type: bool}}
    rows:
      - {weight: ">=2", matters: true}
      - {matters: false}

states:
  draft:
    steps:
      - {agent: writer, prompt: draft.md}
      - gate:
          - check: there is a poem
            steps: [{run: [test, -s, poem.txt]}]
    routes:
      - {on: done, goto: critique}
      - {on: fail, max: 1, goto: draft}
      - {on: fail, goto: abandon}
  critique:
    steps:
      - each: aspect
        in: "['spelling', 'metre']"
        parallel: 2
        into: critiques
        steps: [{agent: critic, text: "Judge the {{aspect}}.", output: critique}]
      - set: todo
        to: critiques.map(c, c.remarks).flatten().filter(r, weigh(r.weight).matters).map(r, r.text)
      - converge: {measure: size(todo), max: 2}
    routes:
      - {on: converged, goto: publish}
      - {on: continue, goto: draft}
      - {on: [diverged, exhausted], goto: abandon}
  publish:
    steps:
      - {git: commit, message: "Write about {{subject}}"}
      - end: success
    routes:
      - {on: fail, goto: abandon}
  abandon:
    steps: [{end: failure}]
