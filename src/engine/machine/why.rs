//! What the log keeps of a decision, so that it can be explained later.

use std::io::Cursor;

use serde::{Deserialize, Serialize};

use super::scope::Scope;
use crate::language::expr::{BinaryOp, Expr, Term, TermKind, Type, Value};
use crate::language::spec::{Column, Table, Workflow};
use crate::shared::text::cut_after;

/// For one condition.
const MOST_FACTS: usize = 8;
/// In characters.
const LONGEST_TEXT: usize = 120;

/// An expression or a column, and the start of its value as JSON.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Fact {
    pub of: String,
    pub is: String,
}

/// An earlier route for the same outcome.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct PassedOver {
    pub to: String,
    pub when: Option<String>,
    pub facts: Vec<Fact>,
    /// Its `max`, if that was the reason. Otherwise its condition was false.
    pub used_up: Option<u32>,
}

/// The row of a table that an expression was given. `row` counts from 1.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Lookup {
    pub table: String,
    pub row: usize,
    pub givens: Vec<Fact>,
    pub gives: Vec<Fact>,
}

impl Fact {
    fn new(of: &str, value: &Value) -> Self {
        let start = |text: &str| cut_after(text, LONGEST_TEXT, "…");
        let short = value.as_str().map(|text| Value::from(start(text)));
        // The writing stops when this is full, so a large value costs no more than a small one.
        let mut json = Cursor::new([0; 4 * (LONGEST_TEXT + 1)]);
        _ = serde_json::to_writer(&mut json, short.as_ref().unwrap_or(value));
        let json = &json.get_ref()[..json.position() as usize];
        Self { of: start(of), is: start(&String::from_utf8_lossy(json)) }
    }
}

impl Lookup {
    pub(super) fn new(table: &Table, index: usize, givens: &[Value], result: &Value) -> Self {
        let fact = |(column, value): (&Column, &Value)| Fact::new(&column.name.value, value);
        let gives = table.gives.iter().filter_map(|it| Some((it, result.field(&it.name.value)?)));
        Self {
            table: table.name.value.clone(),
            row: index + 1,
            givens: table.givens.iter().zip(givens).map(fact).collect(),
            gives: gives.map(fact).collect(),
        }
    }
}

impl Scope<'_> {
    /// The values that a condition compares. One that only a guard before it makes safe is left out.
    pub(super) fn facts(&self, condition: Option<&Expr>) -> Vec<Fact> {
        let Some(condition) = condition else { return Vec::new() };
        let mut terms = compared(&condition.root, self.context.workflow);
        // Its own value goes without saying.
        terms.retain(|(_, term)| !std::ptr::eq(*term, &condition.root));
        let values = self.eval_untracked(terms.iter().map(|(_, term)| *term));
        let known = terms.iter().zip(values);
        known.filter_map(|((text, _), value)| Some(Fact::new(text, &value?))).collect()
    }
}

/// Looks through logic, comparisons, and the `let`s that only name a condition.
fn compared<'a>(condition: &'a Term, workflow: &'a Workflow) -> Vec<(String, &'a Term)> {
    use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
    let (mut found, mut opened) = (Vec::<(String, &Term)>::new(), Vec::new());
    let mut pending = vec![condition];
    while let Some(term) = pending.pop().filter(|_| found.len() < MOST_FACTS) {
        let is_fixed = |term: &Term| matches!(term.kind, TermKind::Literal(_));
        match &term.kind {
            TermKind::Literal(_) => {}
            TermKind::List(items) if items.iter().all(is_fixed) => {}
            TermKind::Not(operand) => pending.push(operand),
            TermKind::Binary(op, left, right)
                if !matches!(op, Add | Subtract | Multiply | Divide | Remainder) =>
            {
                pending.extend([&**right, &**left]);
            }
            kind => {
                let text = term.to_string();
                if found.iter().all(|(known, _)| *known != text) {
                    found.push((text, term));
                }
                if let (TermKind::Name(name), Type::Bool) = (kind, &term.ty)
                    && !opened.contains(&name)
                {
                    opened.push(name);
                    pending.extend(workflow.lets.get(name).map(|binding| &binding.value.root));
                }
            }
        }
    }
    found
}

#[test]
fn a_fact_has_the_start_of_a_value_of_any_size() {
    for letter in ["x", "\"", "𠮷"] {
        for length in (0..130).chain([100_000]) {
            let text = Value::from(letter.repeat(length));
            for value in [text.clone(), vec![text].into(), vec![letter; length].into()] {
                let expected = cut_after(&value.to_json().to_string(), LONGEST_TEXT, "…");
                assert_eq!(Fact::new("x", &value).is, expected);
            }
        }
    }
}
