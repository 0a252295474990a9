//! Counts and list lengths, in terms of the checked workflow's inputs where that can be done.

use super::Formula;
use crate::language::check::graph::Instance;
use crate::language::expr::{BinaryOp, Builtin, Term, TermKind, Type, Value};
use crate::language::spec::{AgentStep, Count, StepKind};

/// How many terms are looked at for one length. Past that, it is named and not worked out.
const MAX_TERMS: usize = 500;

pub(super) struct Quantities<'a, 'w> {
    pub instances: &'a [Instance<'w>],
    pub terms_seen: usize,
    /// The variables whose length is being worked out.
    pub open: Vec<(usize, &'w str)>,
}

impl<'w> Quantities<'_, 'w> {
    /// The calls of one agent step, with every repair, retry and fallback.
    pub fn calls(&self, instance: usize, step: &AgentStep) -> Formula {
        let tries = |count: &Count| self.count(instance, count).plus(&Formula::number(1_u8));
        let calls = |name: &String| {
            let role = &self.instances[instance].workflow.roles[name];
            let calls = tries(&role.retries);
            if step.output.is_some() { calls.times(&tries(&role.repairs)) } else { calls }
        };
        let first = step.roles.iter().fold(Formula::default(), |most, role| most.max(&calls(role)));
        first.plus(&step.fallback.as_ref().map(calls).unwrap_or_default())
    }

    pub fn count(&self, instance: usize, count: &Count) -> Formula {
        match count {
            Count::Fixed(number) => Formula::number(*number),
            Count::Input(name) => self.input(instance, &name.value),
        }
    }

    fn input(&self, instance: usize, name: &str) -> Formula {
        let Instance { workflow, caller } = &self.instances[instance];
        let Some((caller, call)) = caller else { return Formula::quantity(name) };
        let number = |value: Option<&Value>| {
            Formula::number(value.and_then(Value::as_int).unwrap_or_default().max(0).unsigned_abs())
        };
        match call.inputs.iter().find(|(given, _)| given == name).map(|(_, value)| &value.root) {
            None => number(workflow.inputs[name].default.as_ref()),
            Some(Term { kind: TermKind::Literal(value), .. }) => number(Some(value)),
            Some(Term { kind: TermKind::Name(outer), .. })
                if self.instances[*caller].workflow.inputs.contains_key(outer) =>
            {
                self.input(*caller, outer)
            }
            Some(term) => Formula::quantity(format!("max({term})")),
        }
    }

    pub fn length(&mut self, instance: usize, list: &'w Term) -> Formula {
        self.terms_seen = 0;
        self.known_length(instance, list)
            .unwrap_or_else(|| Formula::quantity(format!("max(size({list}))")))
    }

    fn known_length(&mut self, instance: usize, list: &'w Term) -> Option<Formula> {
        self.terms_seen += 1;
        (self.terms_seen < MAX_TERMS).then_some(())?;
        match &list.kind {
            TermKind::Literal(value) => Some(Formula::number(value.as_list()?.len() as u64)),
            TermKind::List(items) => Some(Formula::number(items.len() as u64)),
            TermKind::Name(name) => self.length_of_name(instance, name),
            TermKind::Comprehension(each) => self.known_length(instance, &each.range),
            TermKind::Builtin(
                Builtin::Distinct | Builtin::Sort | Builtin::Reverse | Builtin::Slice,
                parts,
            ) => self.known_length(instance, parts.first()?),
            TermKind::Conditional(_, a, b) => {
                Some(self.known_length(instance, a)?.max(&self.known_length(instance, b)?))
            }
            TermKind::Binary(BinaryOp::Add, a, b) => {
                Some(self.known_length(instance, a)?.plus(&self.known_length(instance, b)?))
            }
            _ => None,
        }
    }

    fn length_of_name(&mut self, instance: usize, name: &'w str) -> Option<Formula> {
        let Instance { workflow, caller } = self.instances[instance];
        let of_default = |default: Option<&Value>| {
            Formula::number(default.and_then(Value::as_list).map_or(0, <[Value]>::len) as u64)
        };
        if let Some(binding) = workflow.lets.get(name) {
            return self.known_length(instance, &binding.value.root);
        }
        if let Some(input) = workflow.inputs.get(name) {
            let Some((caller, call)) = caller else {
                return Some(Formula::quantity(format!("size({name})")));
            };
            return match call.inputs.iter().find(|(given, _)| given == name) {
                Some((_, value)) => self.known_length(caller, &value.root),
                None => matches!(input.default, Some(Value::List(_)))
                    .then(|| of_default(input.default.as_ref())),
            };
        }
        let variable =
            workflow.vars.get(name).filter(|variable| matches!(variable.ty, Type::List(_)))?;
        if self.open.contains(&(instance, name)) {
            return None;
        }
        self.open.push((instance, name));
        let initial = of_default(variable.default.as_ref());
        let most = workflow.steps().try_fold(initial, |most, step| {
            let is_result = step.into.as_ref().is_some_and(|into| into.value == name);
            Some(match &step.kind {
                StepKind::Set(set) if set.var.value == name => {
                    most.max(&self.known_length(instance, &set.to.root)?)
                }
                StepKind::Queue(queue) if queue.var.value == name => return None,
                StepKind::Each(each) if is_result => {
                    most.max(&self.known_length(instance, &each.list.root)?)
                }
                _ => (!is_result).then_some(most)?,
            })
        });
        self.open.pop();
        most
    }
}
