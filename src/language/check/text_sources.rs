//! Where the end of a text may come from. A list stands for its items.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::diagnostic::Span;
use crate::language::expr::{BinaryOp, Builtin, Expr, Macro, Term, TermKind, Type, Value};
use crate::language::spec::{BuiltinKind, Step, StepKind, Workflow};

/// How many places are looked at for one text. After that, its sources count as unknown.
const MAX_VISITS: usize = 200;

#[derive(Default)]
pub(super) struct Sources<'w> {
    /// A step whose output or file it is, as that was.
    pub untrimmed: Option<Span>,
    pub literals: Vec<&'w str>,
    pub has_others: bool,
}

#[derive(Clone, Copy)]
enum Place<'w> {
    Name(&'w str),
    Term(&'w Term),
    Value(&'w Value),
    ResultOf(&'w Step),
}

/// The fields to take from a place, the first one last.
type Fields<'w> = Vec<&'w str>;

pub(super) struct Tracer<'w> {
    /// What gives each name its value.
    names: FxHashMap<&'w str, Vec<Place<'w>>>,
    /// For each use of a comprehension's variable, the list that it walks.
    ranges: FxHashMap<*const Term, &'w Term>,
}

impl<'w> Tracer<'w> {
    pub fn new(workflow: &'w Workflow, exprs: &[&'w Expr]) -> Self {
        let mut names: FxHashMap<&str, Vec<Place<'_>>> = FxHashMap::default();
        let mut add = |name: &'w str, place| names.entry(name).or_default().push(place);
        for (name, variable) in workflow.inputs.iter().chain(&workflow.vars) {
            variable.default.iter().for_each(|value| add(name, Place::Value(value)));
        }
        workflow.lets.iter().for_each(|(name, it)| add(name, Place::Term(&it.value.root)));
        for step in workflow.steps() {
            step.into.iter().for_each(|name| add(&name.value, Place::ResultOf(step)));
            match &step.kind {
                StepKind::Set(set) => add(&set.var.value, Place::Term(&set.to.root)),
                StepKind::Each(each) => add(&each.item.value, Place::Term(&each.list.root)),
                StepKind::Queue(queue) => add(&queue.var.value, Place::Term(&queue.list.root)),
                _ => {}
            }
        }
        let mut ranges = FxHashMap::default();
        for expr in exprs {
            // An inner comprehension comes later, and so wins.
            expr.root.walk(&mut |term| {
                let TermKind::Comprehension(each) = &term.kind else { return };
                for part in each.filter.iter().chain([&each.body]) {
                    part.walk(&mut |inner| {
                        if matches!(&inner.kind, TermKind::Local(name) if *name == each.variable) {
                            ranges.insert(std::ptr::from_ref(inner), &each.range);
                        }
                    });
                }
            });
        }
        Self { names, ranges }
    }

    pub fn of(&self, term: &'w Term) -> Sources<'w> {
        self.trace(Place::Term(term), Vec::new())
    }

    pub fn of_name(&self, name: &'w str, fields: &'w [String]) -> Sources<'w> {
        self.trace(Place::Name(name), fields.iter().rev().map(String::as_str).collect())
    }

    fn trace(&self, start: Place<'w>, fields: Fields<'w>) -> Sources<'w> {
        let (mut sources, mut seen) = (Sources::default(), FxHashSet::default());
        let (mut pending, mut visits) = (vec![(start, fields)], 0);
        while let Some((place, mut fields)) = pending.pop() {
            let next = match place {
                Place::Name(name) if !seen.insert((name, fields.clone())) => Some(Vec::new()),
                Place::Name(name) => {
                    self.names.get(name).map(|all| all.iter().take(MAX_VISITS).copied().collect())
                }
                Place::Term(term) => self.parts(term, &mut fields),
                Place::Value(value) => {
                    sources.literals.extend(value.as_str());
                    Some(
                        value
                            .as_list()
                            .into_iter()
                            .flatten()
                            .take(MAX_VISITS / 2)
                            .map(Place::Value)
                            .collect(),
                    )
                }
                Place::ResultOf(step) if is_untrimmed(step, &fields) => {
                    sources.untrimmed = Some(step.span);
                    Some(Vec::new())
                }
                Place::ResultOf(step) => match &step.kind {
                    StepKind::Each(each) => each.steps.last().map(|it| vec![Place::ResultOf(it)]),
                    StepKind::Set(set) => Some(vec![Place::Term(&set.to.root)]),
                    _ => None,
                },
            };
            visits += next.as_ref().map_or(0, Vec::len);
            let next = next.filter(|_| visits < MAX_VISITS);
            sources.has_others |= next.is_none();
            pending.extend(next.into_iter().flatten().rev().map(|place| (place, fields.clone())));
        }
        sources
    }

    /// The places that a term takes its value from with its end unchanged, unless it makes a new one.
    fn parts(&self, term: &'w Term, fields: &mut Fields<'w>) -> Option<Vec<Place<'w>>> {
        use Builtin::*;
        let terms: Vec<&Term> = match &term.kind {
            TermKind::Name(name) => return Some(vec![Place::Name(name)]),
            TermKind::Literal(value) => return Some(vec![Place::Value(value)]),
            TermKind::Local(_) => vec![*self.ranges.get(&std::ptr::from_ref(term))?],
            TermKind::Field(record, name) => {
                fields.push(name);
                vec![record]
            }
            TermKind::Record(all) => {
                let wanted = fields.pop()?;
                vec![&all.iter().find(|(name, _)| name == wanted)?.1]
            }
            TermKind::List(items) => items.iter().collect(),
            TermKind::Index(list, _) => vec![list],
            TermKind::Conditional(_, a, b) => vec![a, b],
            TermKind::Binary(BinaryOp::Add, a, b) if matches!(term.ty, Type::List(_)) => vec![a, b],
            TermKind::Binary(BinaryOp::Add, _, end) => vec![end],
            TermKind::Comprehension(each) if each.kind == Macro::Map => vec![&each.body],
            TermKind::Comprehension(each) if term.ty != Type::Bool => vec![&each.range],
            TermKind::Builtin(Or | OrValue, all) => all.iter().collect(),
            TermKind::Builtin(
                Value | String | LowerAscii | UpperAscii | Nfc | Escape | Plain | Tail | First
                | Last | Slice | Flatten | Distinct | Sort | Reverse,
                all,
            ) => vec![all.first()?],
            _ => return None,
        };
        Some(terms.into_iter().map(Place::Term).collect())
    }
}

fn is_untrimmed(step: &Step, fields: &[&str]) -> bool {
    match (&step.kind, fields) {
        (StepKind::Command(command), ["stdout" | "stderr"]) => command.output.is_none(),
        (StepKind::Builtin(read), ["text"]) => {
            step.is(BuiltinKind::ReadFile) && read.output.is_none()
        }
        (StepKind::Agent(agent), []) => agent.output.is_none(),
        _ => false,
    }
}
