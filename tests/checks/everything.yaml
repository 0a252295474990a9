# Every kind of node, and each way to lay one out. The schema's test bends it in every place.
workflow: everything
format: 1
start: work
goal: topic
base: "'HEAD'"
mirror: "[topic]"
imports: [part.yaml]
inputs:
  topic: {type: string, default: caching, doc: What it is about.}
vars:
  count: {type: int, default: 0}
lets:
  next: {value: count + pause(count).seconds}
  twice: count * 2
enums:
  size: [small, large]
  mood: {values: [calm], doc: Only one.}
types:
  answer: {is: "{size: size, mood: mood}"}
roles:
  author:
    timeout: 10m
    retries: 1
    writes: ["src/**", {from: "['tests/**']"}]
    hides: count
    hides-files: {values: [notes.md]}
  spare:
  third: {like: author, tier: strong}
tables:
  pause:
    given: {n: {type: int}}
    gives: {seconds: {type: int}}
    rows: [{n: "<3", seconds: 1}, {seconds: 2}]
requires:
  asked: {to: over, through: "ask/*"}
commands:
  make: {timeout: 1m, env: {CI: 1}}
patterns:
  onward:
    params: {next: {default: over}}
    steps: [{delete: c.md}]
    routes: [{on: done, goto: $next}]
groups:
  ending:
    start: last
    vars: {note: {type: string}}
    keep: [{brief: {open: Little.}}]
    choices: {wait: {goto: tidy, record: none, steps: [{set: {note: last.text}}]}}
    routes: [{on: error, goto: last}]
states:
  work:
    steps:
      - {agent: author, text: Go., output: answer, fallback: spare}
      - {run: [make, 1], env: {CI: 1}, expect: any}
      - {sh: {eval: topic}, expect: any}
      - {sh: "true", expect: any, unconfined: It starts containers.}
      - gate: [{check: first, that: count == 0}]
      - gate:
        checks: [{check: second, steps: [{run: make}]}]
      - {each: item, in: "[1]", steps: [{wait: "{{item}}s"}]}
      - {call: callee.yaml, with: {n: {value: next}}}
      - brief: {done: Most of it., append: true}
      - {show: "{{topic}}"}
      - {run: make, like: make}
      - {files: "*.md"}
      - {read: a.md}
      - {write: b.md, text: Hello, mode: append}
      - {git: status}
      - {git: snapshot, undo: "['a']", since: "'HEAD'"}
      - {git: diff, from: "'HEAD'"}
      - {git: restore, from: "'HEAD'"}
      - {git: commit, message: Save}
      - converge: {measure: count, max: 2}
    routes:
      - {on: continue, goto: work, steps: [{set: count, to: next}]}
      - {on: [converged, diverged, exhausted, fail], goto: last}
  tidy: {like: onward, args: {next: over}, focus: Tidying.}
  last:
    group: ending
    steps: [{ask: Done?, choices: {sure: {doc: It is.}}}]
    routes: [{on: sure, goto: over}]
  over:
    steps: [{end: success, message: Finished.}]
