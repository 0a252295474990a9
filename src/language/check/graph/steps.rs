//! Lists of steps, and what each step reads, writes and may end in.

use super::build::{BuildContext, Builder, Exits};
use super::{Mark, NodeId};
use crate::language::check::logic::Bdd;
use crate::language::spec::{CONTINUE, DONE, Fault, Set, Step, StepKind};

impl<'w> Builder<'w, '_> {
    /// At most one of the exits is `done`. Where the workflow ends is added to `ends`.
    pub fn sequence(
        &mut self,
        site: BuildContext<'w>,
        mut at: NodeId,
        steps: &'w [Step],
        ends: &mut Exits<'w>,
    ) -> Exits<'w> {
        let mut exits = Exits::new();
        for step in steps {
            let (runs, skipped) = self.unless_skipped(site, at, step.when.as_ref());
            let entered = self.then(site, runs, |edge| edge.mark = Mark::EnterStep(step));
            self.read(site, entered, || step.own_reads(site.frame.workflow));
            let mut onward = Vec::new();
            for (node, outcome) in self.step(site, entered, step, ends) {
                let left = self.leave(site, node, step, outcome);
                if outcome == DONE { onward.push(left) } else { exits.push((left, outcome)) }
            }
            onward.extend(
                skipped
                    .map(|skipped| self.unset_results(site, skipped, std::slice::from_ref(step))),
            );
            match self.join(site, &onward).filter(|_| !self.logic.bdds.is_exhausted()) {
                Some(next) => at = next,
                None => return exits,
            }
        }
        exits.push((at, DONE));
        exits
    }

    pub fn unset_results(
        &mut self,
        site: BuildContext<'w>,
        at: NodeId,
        skipped: &'w [Step],
    ) -> NodeId {
        let names = skipped.iter().filter_map(|step| step.into.as_ref());
        let cells = names.map(|name| self.logic.cell(site.frame.instance, &name.value)).collect();
        self.then(site, at, |edge| edge.unsets = cells)
    }

    fn step(
        &mut self,
        site: BuildContext<'w>,
        at: NodeId,
        step: &'w Step,
        ends: &mut Exits<'w>,
    ) -> Exits<'w> {
        let faults: &[Fault] = match &step.kind {
            StepKind::Gate(checks) => return self.gate(site, at, checks),
            StepKind::Each(each) => return self.each(site, at, each),
            StepKind::Call(call) => {
                let frame = self.instance(&call.workflow, Some((site.frame.instance, call)));
                let mut given = Bdd::TRUE;
                for (name, value) in &call.inputs {
                    let Some(cases) = self.logic.assignment((frame, name), site.frame, value)
                    else {
                        continue;
                    };
                    let bdds = &mut self.logic.bdds;
                    let same = cases
                        .into_iter()
                        .fold(Bdd::FALSE, |rest, (when, is)| bdds.choose(when, is, rest));
                    given = bdds.and(given, same);
                }
                return self.workflow(BuildContext { frame, ..site }, at, given);
            }
            StepKind::Set(set) => return vec![(self.set(site, at, set), DONE)],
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
        for fault in faults.iter().filter(|fault| site.cares_about(fault.name())) {
            // A built-in step is repeated after a stop, and a step with no time limit never times
            // out. A route for that is allowed, but nothing is held against the path it would take.
            let never = match &step.kind {
                StepKind::Builtin(_) => *fault != Fault::Error,
                StepKind::Command(command) => *fault == Fault::Timeout && command.timeout.is_none(),
                _ => false,
            };
            let node = if never {
                self.then(site, at, |edge| (edge.guard, edge.inferred) = (Bdd::FALSE, true))
            } else {
                at
            };
            exits.push((node, fault.name()));
        }
        exits
    }

    fn leave(
        &mut self,
        site: BuildContext<'w>,
        at: NodeId,
        step: &'w Step,
        outcome: &'w str,
    ) -> NodeId {
        let mut cell = |name: &'w crate::language::diagnostic::Spanned<String>| {
            self.logic.cell(site.frame.instance, &name.value)
        };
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
                Some(self.counter(site, &converge.bound, step.span))
            }
            _ => None,
        };
        self.then(site, at, |edge| {
            (edge.mark, edge.counter) = (Mark::LeaveStep(step, outcome), counter);
            edge.sets.extend(session);
            if has_result { edge.sets.extend(into) } else { edge.unsets.extend(into) }
        })
    }

    fn set(&mut self, site: BuildContext<'w>, at: NodeId, set: &'w Set) -> NodeId {
        let cell = self.logic.cell(site.frame.instance, &set.var.value);
        let Some(cases) = self.logic.assignment((site.frame, &set.var.value), site.frame, &set.to)
        else {
            return self.then(site, at, |edge| edge.sets = vec![cell]);
        };
        let to = self.node(site);
        for (guard, after) in cases {
            let edge = self.link(site, at, to);
            (edge.guard, edge.sets, edge.after, edge.inferred) = (guard, vec![cell], after, true);
        }
        to
    }
}
