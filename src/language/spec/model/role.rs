use super::Count;
use crate::language::diagnostic::Spanned;
use crate::language::expr::{Expr, Template};

#[derive(Debug, Clone)]
pub(crate) struct Role {
    pub name: Spanned<String>,
    pub tier: Option<String>,
    /// The role that this one is a copy of.
    pub like: Option<String>,
    pub prompt: Option<Template>,
    pub timeout: Option<Template>,
    pub idle: Option<Template>,
    pub retries: Count,
    pub repairs: Count,
    pub writes: Patterns,
    pub hides: Vec<Spanned<String>>,
    pub hidden_files: Patterns,
    pub remembers: bool,
}

/// Globs that are written out, and expressions that give lists of them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patterns {
    pub globs: Vec<Template>,
    pub lists: Vec<Expr>,
}

impl Role {
    pub fn is_read_only(&self) -> bool {
        self.writes.globs.is_empty() && self.writes.lists.is_empty()
    }

    /// The values that its agent is told.
    pub fn shown_reads(&self) -> Vec<Spanned<String>> {
        self.prompt.iter().flat_map(Template::reads).chain(self.writes.reads()).collect()
    }
}

impl Patterns {
    pub fn reads(&self) -> Vec<Spanned<String>> {
        let in_lists = self.lists.iter().flat_map(Expr::reads);
        self.globs.iter().flat_map(Template::reads).chain(in_lists).collect()
    }
}
