//! Lists of steps, and what each step reads, writes and may end in.

use super::build::{Builder, Context, Exits};
use super::{EdgeKind, Instance, NodeId};
use crate::language::check::logic::{Bdd, Frame};
use crate::language::spec::{CONTINUE, Call, DONE, Fault, Set, Step, StepKind};

impl<'w> Builder<'w, '_> {
    /// At most one of the exits is `done`. Where the workflow ends is added to `ends`.
    pub fn sequence(
        &mut self,
        mut at: NodeId,
        steps: &'w [Step],
        ends: &mut Exits<'w>,
    ) -> Exits<'w> {
        let (workflow, mut exits) = (self.context.frame.workflow, Exits::new());
        for step in steps {
            // A step that is tried again after a fault looks at its `when` again.
            let is_asked_again = step.when.is_some() && takes_time(step);
            let shared = if is_asked_again { self.shared_cells() } else { Vec::new() };
            if !shared.is_empty() {
                at = self.then(at, |edge| edge.sets = shared);
            }
            let (runs, skipped) = self.guarded(at, step.when.as_ref());
            let entered = self.then(runs, |edge| edge.kind = EdgeKind::EnterStep(step));
            self.read(entered, || step.own_reads(workflow));
            let mut successors = Vec::new();
            for (node, outcome) in self.step(entered, step, ends) {
                let left = self.leave(node, step, outcome);
                if outcome == DONE { successors.push(left) } else { exits.push((left, outcome)) }
            }
            let this_step = std::slice::from_ref(step);
            successors.extend(skipped.map(|skipped| self.unset_results(skipped, this_step)));
            match self.join(&successors).filter(|_| !self.logic.bdds.is_exhausted()) {
                Some(next) => at = next,
                None => return exits,
            }
        }
        exits.push((at, DONE));
        exits
    }

    pub fn unset_results(&mut self, at: NodeId, skipped: &'w [Step]) -> NodeId {
        let names = skipped.iter().filter_map(|step| step.into.as_ref());
        let cells = names.map(|name| self.cell(&name.value)).collect();
        self.then(at, |edge| edge.unsets = cells)
    }

    fn step(&mut self, at: NodeId, step: &'w Step, ends: &mut Exits<'w>) -> Exits<'w> {
        let faults: &[Fault] = match &step.kind {
            StepKind::Gate(checks) => return self.gate(at, checks),
            StepKind::Each(each) => return self.each(at, each),
            StepKind::Queue(queue) => return self.queue(at, queue, ends),
            StepKind::Call(call) => return self.call(at, call),
            StepKind::Set(set) => return vec![(self.set(at, set), DONE)],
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
        let context = self.context;
        let mut exits = Exits::from_iter(step.outcomes_when_run().into_iter().map(|it| (at, it)));
        for fault in faults.iter().filter(|fault| context.handles(fault.name())) {
            // A built-in step is repeated after a stop, and a step with no time limit never times
            // out. A route for that is allowed, but nothing is held against the path it would take.
            let never = match &step.kind {
                StepKind::Builtin(_) => *fault != Fault::Error,
                StepKind::Command(command) => *fault == Fault::Timeout && command.timeout.is_none(),
                _ => false,
            };
            let node = if never {
                self.then(at, |edge| (edge.guard, edge.inferred) = (Bdd::FALSE, true))
            } else {
                at
            };
            exits.push((node, fault.name()));
        }
        exits
    }

    fn call(&mut self, at: NodeId, call: &'w Call) -> Exits<'w> {
        let (outer, workflow) = (self.context.frame, &*call.workflow);
        let instance = self.graph.instances.len();
        self.graph.instances.push(Instance { workflow, caller: Some((outer.instance, call)) });
        let frame = Frame { workflow, instance, entry: self.logic.new_cell() };
        let mut given = Bdd::TRUE;
        for (name, value) in &call.inputs {
            let Some(cases) = self.logic.assignment((frame, name), outer, value) else { continue };
            let bdds = &mut self.logic.bdds;
            let same =
                cases.iter().fold(Bdd::FALSE, |rest, &(when, is)| bdds.choose(when, is, rest));
            given = bdds.and(given, same);
        }
        let context = Context { frame, is_queued: false, ..self.context };
        self.within(context, |callee| callee.workflow(at, given))
    }

    fn leave(&mut self, at: NodeId, step: &'w Step, outcome: &'w str) -> NodeId {
        let into = step.into.as_ref().map(|name| self.cell(&name.value));
        let session = match &step.kind {
            StepKind::Agent(agent) => agent.session.as_ref().map(|name| self.cell(&name.value)),
            _ => None,
        };
        let has_result =
            outcome == DONE || Fault::named(outcome).is_none() && !step.has_result_only_when_done();
        let counter = match &step.kind {
            StepKind::Converge(converge) if outcome == CONTINUE => {
                Some(self.counter(&converge.bound, step.span))
            }
            _ => None,
        };
        let shared = if takes_time(step) { self.shared_cells() } else { Vec::new() };
        self.then(at, |edge| {
            (edge.kind, edge.counter) = (EdgeKind::LeaveStep(step, outcome), counter);
            edge.sets.extend(session.into_iter().chain(shared));
            if has_result { edge.sets.extend(into) } else { edge.unsets.extend(into) }
        })
    }

    fn set(&mut self, at: NodeId, set: &'w Set) -> NodeId {
        let cell = self.cell(&set.var.value);
        let frame = self.context.frame;
        let Some(cases) = self.logic.assignment((frame, &set.var.value), frame, &set.to) else {
            return self.then(at, |edge| edge.sets = vec![cell]);
        };
        let to = self.node();
        for (guard, after) in cases {
            let edge = self.link(at, to);
            (edge.guard, edge.sets, edge.after, edge.inferred) = (guard, vec![cell], after, true);
        }
        to
    }
}

/// Whether other items of a queue may move on meanwhile.
fn takes_time(step: &Step) -> bool {
    !matches!(step.kind, StepKind::Set(_) | StepKind::Converge(_) | StepKind::End(_))
}
