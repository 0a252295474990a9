//! No step stands after one that always leaves.

use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::{DONE, Step, StepKind, Workflow};

pub(super) fn check(workflow: &Workflow, problems: &mut Vec<Problem>) {
    workflow.states.values().for_each(|state| sequence(&state.steps, problems));
}

fn sequence(steps: &[Step], problems: &mut Vec<Problem>) {
    let mut pairs = steps.array_windows();
    if let Some([last, dead]) = pairs.find(|[step, _]| !step.outcomes().contains(DONE)) {
        let problem = Problem::new(Code::DeadStep, dead.span, "this step never runs")
            .related(last.span, "this is never `done`");
        problems.push(problem.help("only `done` goes on to the next step: move this one into a state that a route leads to"));
    }
    for step in steps {
        match &step.kind {
            StepKind::Gate(checks) => {
                checks.iter().for_each(|check| sequence(&check.steps, problems))
            }
            StepKind::Each(each) => sequence(&each.steps, problems),
            _ => {}
        }
    }
}
