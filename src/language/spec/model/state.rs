use std::fmt;

use super::Step;
use crate::language::diagnostic::{Span, Spanned};
use crate::language::expr::{Expr, TermKind};

#[derive(Debug, Clone)]
pub(crate) struct State {
    pub name: Spanned<String>,
    pub steps: Vec<Step>,
    pub routes: Vec<Route>,
    /// Whether an item of a queue enters it only while no other is at work in such a state.
    pub is_serial: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Route {
    pub span: Span,
    pub outcomes: Vec<Spanned<String>>,
    pub when: Option<Expr>,
    pub bound: Option<Bound>,
    pub goto: Spanned<String>,
    /// Whether an `each` in the next state keeps its finished items.
    pub resume: bool,
    /// `set` steps, which run on the way.
    pub steps: Vec<Step>,
    /// The line of a pattern or a group that this is a copy of.
    pub shared: Option<Span>,
}

/// How often something may happen, in all or for each value of `per`.
#[derive(Debug, Clone)]
pub(crate) struct Bound {
    pub max: Count,
    pub per: Option<Expr>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Count {
    Fixed(u32),
    Input(Spanned<String>),
}

impl Bound {
    /// With a group's name, the variable that counts its starts. No expression can spell that.
    pub const STARTS_OF: &str = "starts of ";

    /// The group whose starts this variable counts, unless it is one of the workflow's own.
    pub fn group_of(variable: &str) -> Option<&str> {
        variable.strip_prefix(Self::STARTS_OF)
    }

    /// The group with which its count starts afresh, in place of a `per` that was written.
    pub fn group(&self) -> Option<&str> {
        let TermKind::Name(name) = &self.per.as_ref()?.root.kind else { return None };
        Self::group_of(name)
    }
}

impl Route {
    pub fn takes(&self, outcome: &str) -> bool {
        self.outcomes.iter().any(|name| name.value == outcome)
    }

    pub fn always_takes(&self, outcome: &str) -> bool {
        self.when.is_none() && self.bound.is_none() && self.takes(outcome)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Count::Fixed(number) => write!(f, "{number}"),
            Count::Input(name) => f.write_str(&name.value),
        }
    }
}
