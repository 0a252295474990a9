//! Lists of steps, and what each step reads, writes and may end in.

use super::build::{BuildContext, Builder, Exits};
use super::{EdgeKind, NodeId};
use crate::language::check::logic::Bdd;
use crate::language::diagnostic::Spanned;
use crate::language::spec::{CONTINUE, DONE, Fault, Set, Step, StepKind};

impl<'w> Builder<'w, '_> {
    /// At most one of the exits is `done`. Where the workflow ends is added to `ends`.
    pub fn sequence(
        &mut self,
        cx: BuildContext<'w>,
        mut at: NodeId,
        steps: &'w [Step],
        ends: &mut Exits<'w>,
    ) -> Exits<'w> {
        let mut exits = Exits::new();
        for step in steps {
            let (runs, skipped) = self.unless_skipped(cx, at, step.when.as_ref());
            let entered = self.then(cx, runs, |edge| edge.kind = EdgeKind::EnterStep(step));
            self.read(cx, entered, || step.own_reads(cx.frame.workflow));
            let mut successors = Vec::new();
            for (node, outcome) in self.step(cx, entered, step, ends) {
                let left = self.leave(cx, node, step, outcome);
                if outcome == DONE { successors.push(left) } else { exits.push((left, outcome)) }
            }
            successors.extend(
                skipped.map(|skipped| self.unset_results(cx, skipped, std::slice::from_ref(step))),
            );
            match self.join(cx, &successors).filter(|_| !self.logic.bdds.is_exhausted()) {
                Some(next) => at = next,
                None => return exits,
            }
        }
        exits.push((at, DONE));
        exits
    }

    pub fn unset_results(
        &mut self,
        cx: BuildContext<'w>,
        at: NodeId,
        skipped: &'w [Step],
    ) -> NodeId {
        let names = skipped.iter().filter_map(|step| step.into.as_ref());
        let cells = names.map(|name| self.logic.cell(cx.frame.instance, &name.value)).collect();
        self.then(cx, at, |edge| edge.unsets = cells)
    }

    fn step(
        &mut self,
        cx: BuildContext<'w>,
        at: NodeId,
        step: &'w Step,
        ends: &mut Exits<'w>,
    ) -> Exits<'w> {
        let faults: &[Fault] = match &step.kind {
            StepKind::Gate(checks) => return self.gate(cx, at, checks),
            StepKind::Each(each) => return self.each(cx, at, each),
            StepKind::Call(call) => {
                let frame = self.instance(&call.workflow, Some((cx.frame.instance, call)));
                let mut given = Bdd::TRUE;
                for (name, value) in &call.inputs {
                    let Some(cases) = self.logic.assignment((frame, name), cx.frame, value) else {
                        continue;
                    };
                    let bdds = &mut self.logic.bdds;
                    let same = cases
                        .into_iter()
                        .fold(Bdd::FALSE, |rest, (when, is)| bdds.choose(when, is, rest));
                    given = bdds.and(given, same);
                }
                return self.workflow(BuildContext { frame, ..cx }, at, given);
            }
            StepKind::Set(set) => return vec![(self.set(cx, at, set), DONE)],
            StepKind::End(end) => {
                ends.push((at, end.call_outcome()));
                return Exits::new();
            }
            StepKind::Agent(_) => &Fault::ALL,
            StepKind::Command(_) | StepKind::Builtin(_) => {
                &[Fault::Error, Fault::Timeout, Fault::Interrupted]
            }
            StepKind::Ask(_) | StepKind::Converge(_) => &[],
        };
        let mut exits: Exits<'w> =
            step.outcomes_when_run().into_iter().map(|outcome| (at, outcome)).collect();
        for fault in faults.iter().filter(|fault| cx.handles(fault.name())) {
            // A built-in step is repeated after a stop, and a step with no time limit never times
            // out. A route for that is allowed, but nothing is held against the path it would take.
            let never = match &step.kind {
                StepKind::Builtin(_) => *fault != Fault::Error,
                StepKind::Command(command) => *fault == Fault::Timeout && command.timeout.is_none(),
                _ => false,
            };
            let node = if never {
                self.then(cx, at, |edge| (edge.guard, edge.inferred) = (Bdd::FALSE, true))
            } else {
                at
            };
            exits.push((node, fault.name()));
        }
        exits
    }

    fn leave(
        &mut self,
        cx: BuildContext<'w>,
        at: NodeId,
        step: &'w Step,
        outcome: &'w str,
    ) -> NodeId {
        let mut cell = |name: &'w Spanned<String>| self.logic.cell(cx.frame.instance, &name.value);
        let into = step.into.as_ref().map(&mut cell);
        let session = if let StepKind::Agent(agent) = &step.kind {
            agent.session.as_ref().map(cell)
        } else {
            None
        };
        let has_result =
            outcome == DONE || Fault::named(outcome).is_none() && !step.has_result_only_when_done();
        let counter = match &step.kind {
            StepKind::Converge(converge) if outcome == CONTINUE => {
                Some(self.counter(cx, &converge.bound, step.span))
            }
            _ => None,
        };
        self.then(cx, at, |edge| {
            (edge.kind, edge.counter) = (EdgeKind::LeaveStep(step, outcome), counter);
            edge.sets.extend(session);
            if has_result { edge.sets.extend(into) } else { edge.unsets.extend(into) }
        })
    }

    fn set(&mut self, cx: BuildContext<'w>, at: NodeId, set: &'w Set) -> NodeId {
        let cell = self.logic.cell(cx.frame.instance, &set.var.value);
        let Some(cases) = self.logic.assignment((cx.frame, &set.var.value), cx.frame, &set.to)
        else {
            return self.then(cx, at, |edge| edge.sets = vec![cell]);
        };
        let to = self.node(cx);
        for (guard, after) in cases {
            let edge = self.link(cx, at, to);
            (edge.guard, edge.sets, edge.after, edge.inferred) = (guard, vec![cell], after, true);
        }
        to
    }
}
