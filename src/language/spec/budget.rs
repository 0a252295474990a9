use std::cell::Cell;

use crate::language::diagnostic::{Code, Problem, Span};

/// How much of something one load may use in all. Limits on single files do not bound the work,
/// since a small file can name a large one many times.
pub(super) struct Quota {
    /// `None` once it has run out.
    left: Option<usize>,
    message: &'static str,
}

impl Quota {
    pub fn new(max: usize, message: &'static str) -> Self {
        Self { left: Some(max), message }
    }

    pub fn is_spent(&self) -> bool {
        self.left.is_none()
    }

    /// Reports the first time that there is not enough.
    pub fn spend(&mut self, amount: usize, span: Span, problems: &mut Vec<Problem>) -> Option<()> {
        self.left = self.left?.checked_sub(amount);
        if self.is_spent() {
            problems.push(Problem::new(Code::Limit, span, self.message));
        }
        self.left.map(drop)
    }
}

const MAX_CHECK_STEPS: usize = 5_000_000;

/// The work of checking types and regular expressions, which grows with both their size and their uses.
#[derive(Default)]
pub(super) struct CheckBudget {
    steps: Cell<usize>,
    exceeded_at: Cell<Option<Span>>,
}

impl CheckBudget {
    /// Says whether there was enough.
    pub fn spend(&self, steps: usize, at: Span) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MAX_CHECK_STEPS && !self.is_spent() {
            self.exceeded_at.set(Some(at));
        }
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.exceeded_at.get().is_some()
    }

    pub fn problem(&self) -> Option<Problem> {
        let message = format!(
            "checking types and regular expressions takes more than {MAX_CHECK_STEPS} steps"
        );
        let help =
            "each use of a type counts all its parts, so put the fields that you need in `let`s";
        Some(Problem::new(Code::Limit, self.exceeded_at.get()?, message).help(help))
    }
}
