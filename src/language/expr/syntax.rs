use super::{BinaryOp, Value};
use crate::language::diagnostic::{Span, Spanned};

/// An expression as it was written, before its names and types are known.
#[derive(Debug)]
pub(super) struct Syntax {
    pub kind: SyntaxKind,
    pub span: Span,
    /// The number of levels in this tree.
    pub height: usize,
}

#[derive(Debug)]
pub(super) enum SyntaxKind {
    Literal(Value),
    Name(String),
    List(Vec<Syntax>),
    Record(Vec<(Spanned<String>, Syntax)>),
    Field(Box<Syntax>, Spanned<String>),
    Index(Box<Syntax>, Box<Syntax>),
    Not(Box<Syntax>),
    Negate(Box<Syntax>),
    Binary(BinaryOp, Box<Syntax>, Box<Syntax>),
    Conditional(Box<Syntax>, Box<Syntax>, Box<Syntax>),
    Call(Spanned<String>, Vec<Syntax>),
    Method(Box<Syntax>, Spanned<String>, Vec<Syntax>),
}

impl Syntax {
    pub fn new(kind: SyntaxKind, span: Span) -> Self {
        let max_height = |all: &[Syntax]| all.iter().map(|each| each.height).max().unwrap_or(0);
        let below = match &kind {
            SyntaxKind::Literal(_) | SyntaxKind::Name(_) => 0,
            SyntaxKind::List(all) | SyntaxKind::Call(_, all) => max_height(all),
            SyntaxKind::Record(fields) => {
                fields.iter().map(|(_, each)| each.height).max().unwrap_or(0)
            }
            SyntaxKind::Field(a, _) | SyntaxKind::Not(a) | SyntaxKind::Negate(a) => a.height,
            SyntaxKind::Index(a, b) | SyntaxKind::Binary(_, a, b) => a.height.max(b.height),
            SyntaxKind::Conditional(a, b, c) => a.height.max(b.height).max(c.height),
            SyntaxKind::Method(a, _, all) => a.height.max(max_height(all)),
        };
        Self { kind, span, height: below + 1 }
    }
}
