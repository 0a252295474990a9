workflow: callee
format: 1
start: pause
inputs:
  n: {type: int, default: 0}
states:
  pause:
    steps: [{wait: "{{n}}s"}, {end: success}]
