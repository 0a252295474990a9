use crate::language::diagnostic::{Code, Problem, Span};

/// How much of something one load may use in all. Limits on single files do not bound the work,
/// since a small file can name a large one many times.
pub(super) struct Allowance {
    /// `None` once it has run out.
    left: Option<usize>,
    excess: &'static str,
}

impl Allowance {
    pub fn new(most: usize, excess: &'static str) -> Self {
        Self { left: Some(most), excess }
    }

    pub fn is_spent(&self) -> bool {
        self.left.is_none()
    }

    /// Reports the first time that there is not enough.
    pub fn spend(&mut self, amount: usize, span: Span, problems: &mut Vec<Problem>) -> Option<()> {
        self.left = self.left?.checked_sub(amount);
        if self.is_spent() {
            problems.push(Problem::new(Code::Limit, span, self.excess));
        }
        self.left.map(drop)
    }
}
