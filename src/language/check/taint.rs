//! Which values may hold text that an agent chose.
//!
//! An agent also writes the files, so what is read from the work tree or printed by a command
//! counts as its text too. A value with no free text in its type, such as an enum, never does.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::logic::type_at;
use crate::language::diagnostic::Span;
use crate::language::expr::{Macro, Template, Term, TermKind, Type};
use crate::language::spec::Workflow;

/// Where the text came in, if it did.
pub(super) type Origin = Option<Span>;

/// How far terms and `let`s are followed. Past that, a value counts as an agent's.
const MAX_DEPTH: usize = 300;

pub(super) struct Taint<'w> {
    pub workflow: &'w Workflow,
    /// Inputs and variables, on any path.
    tainted: BTreeMap<&'w str, Span>,
    lets: FxHashMap<(&'w str, Vec<&'w str>), Origin>,
    /// The items of the enclosing `each` steps.
    pub items: Vec<(&'w str, Origin)>,
    locals: Vec<(&'w str, Origin)>,
    depth: usize,
}

impl<'w> Taint<'w> {
    pub fn new(workflow: &'w Workflow, inputs: BTreeMap<&'w str, Span>) -> Self {
        Self {
            workflow,
            tainted: inputs,
            lets: FxHashMap::default(),
            items: Vec::new(),
            locals: Vec::new(),
            depth: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.tainted.len()
    }

    pub fn mark(&mut self, name: &'w str, origin: Origin) {
        let holds_text =
            self.workflow.vars.get(name).is_some_and(|variable| holds_text(&variable.ty));
        if let Some(origin) = origin.filter(|_| holds_text && !self.tainted.contains_key(name)) {
            self.tainted.insert(name, origin);
            self.lets.clear();
        }
    }

    fn of_variable(&self, name: &str) -> Origin {
        let item = self.items.iter().rev().find(|(item, _)| *item == name);
        item.map_or_else(|| self.tainted.get(name).copied(), |(_, origin)| *origin)
    }

    pub fn of_template(&mut self, template: &'w Template) -> Option<(Span, Span)> {
        template.reads().into_iter().find_map(|read| {
            let whole = match self.workflow.lets.get_key_value(&read.value) {
                Some((name, _)) => self.of_name(name, read.span, &[]),
                None if read.value == "last" => Some(read.span),
                None => self.of_variable(&read.value),
            };
            Some((read.span, whole?))
        })
    }

    pub fn of(&mut self, term: &'w Term) -> Origin {
        self.of_field(term, &[])
    }

    fn of_name(&mut self, name: &'w str, span: Span, path: &[&'w str]) -> Origin {
        let Some(binding) = self.workflow.lets.get(name) else {
            let is_message = name == "last" && !matches!(path, ["step" | "outcome" | "failed"]);
            return if is_message { Some(span) } else { self.of_variable(name) };
        };
        let key = (name, path.to_vec());
        if let Some(known) = self.lets.get(&key) {
            return *known;
        }
        let origin = self.of_field(&binding.value.root, path);
        self.lets.insert(key, origin);
        origin
    }

    fn of_field(&mut self, term: &'w Term, path: &[&'w str]) -> Origin {
        // The field is asked first only because the whole type may be large.
        let has_text = type_at(&term.ty, path).iter().chain([&term.ty]).any(holds_text);
        if !has_text || self.depth == MAX_DEPTH {
            return (self.depth == MAX_DEPTH).then_some(term.span);
        }
        self.depth += 1;
        let origin = match (&term.kind, path) {
            (TermKind::Name(name), _) => self.of_name(name, term.span, path),
            (TermKind::Local(name), _) => {
                let local = self.locals.iter().rfind(|(local, _)| local == name);
                local.and_then(|(_, origin)| *origin)
            }
            (TermKind::Field(record, field), _) => {
                self.of_field(record, &[&[field.as_str()], path].concat())
            }
            (TermKind::Record(fields), [field, rest @ ..]) => fields
                .iter()
                .filter(|(name, _)| name == field)
                .find_map(|(_, value)| self.of_field(value, rest)),
            // Choosing among the spec's own texts does not make them the agent's.
            (TermKind::Conditional(_, then, otherwise), _) => {
                self.of_field(then, path).or_else(|| self.of_field(otherwise, path))
            }
            (TermKind::Index(container, _), _) => self.of(container),
            (TermKind::Table(..), _) => None,
            (TermKind::Comprehension(each), _) if each.kind == Macro::Map => {
                let item = self.of(&each.range);
                self.locals.push((&each.variable, item));
                let origin = self.of(&each.body);
                self.locals.pop();
                origin
            }
            (TermKind::Comprehension(each), _) => self.of(&each.range),
            _ => term.children().into_iter().find_map(|child| self.of(child)),
        };
        self.depth -= 1;
        origin
    }
}

fn holds_text(ty: &Type) -> bool {
    match ty {
        Type::String | Type::Path | Type::Duration | Type::Json | Type::Map(_) => true,
        Type::List(inner) | Type::Optional(inner) => holds_text(inner),
        Type::Record(record) => record.fields.values().any(holds_text),
        Type::Unknown | Type::Never | Type::Bool | Type::Int | Type::Double | Type::Enum(_) => {
            false
        }
    }
}
