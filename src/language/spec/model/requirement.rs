use std::fmt;

use crate::language::diagnostic::{Span, Spanned};
use crate::language::expr::Expr;
use crate::shared::suggest::one_of;

/// Every path from `from` to `to` passes `through`.
#[derive(Debug, Clone)]
pub(crate) struct Requirement {
    pub name: Spanned<String>,
    /// Empty for the start of the run.
    pub from: Vec<Place>,
    pub to: Vec<Place>,
    pub through: Vec<Place>,
    pub when: Option<Expr>,
}

#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub target: Target,
    /// The outcome by which the place must be left. Without one, any but a fault will do.
    pub outcome: Option<String>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Target {
    State(String),
    /// Steps of one kind: all of them, or those with this role, operation or verdict.
    Steps {
        kind: String,
        detail: Option<String>,
    },
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::State(name) => f.write_str(name)?,
            Target::Steps { kind, detail } => {
                write!(f, "{kind}/{}", detail.as_deref().unwrap_or("*"))?
            }
        }
        self.outcome.iter().try_for_each(|outcome| write!(f, ":{outcome}"))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = |places: &[Place]| one_of(places.iter().map(Place::to_string));
        let from = if self.from.is_empty() { "the start".to_owned() } else { places(&self.from) };
        write!(f, "from {from} to {} passes {}", places(&self.to), places(&self.through))?;
        self.when.iter().try_for_each(|when| write!(f, ", when `{}`", when.root))
    }
}
