use super::{BinaryOp, Value};
use crate::language::diagnostic::{Span, Spanned};

/// An expression as it was written, before its names and types are known.
#[derive(Debug)]
pub(super) struct Syntax {
    pub form: Form,
    pub span: Span,
    /// The number of levels in this tree.
    pub height: usize,
}

#[derive(Debug)]
pub(super) enum Form {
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
    pub fn new(form: Form, span: Span) -> Self {
        let tallest = |all: &[Syntax]| all.iter().map(|each| each.height).max().unwrap_or(0);
        let below = match &form {
            Form::Literal(_) | Form::Name(_) => 0,
            Form::List(all) | Form::Call(_, all) => tallest(all),
            Form::Record(fields) => fields.iter().map(|(_, each)| each.height).max().unwrap_or(0),
            Form::Field(a, _) | Form::Not(a) | Form::Negate(a) => a.height,
            Form::Index(a, b) | Form::Binary(_, a, b) => a.height.max(b.height),
            Form::Conditional(a, b, c) => a.height.max(b.height).max(c.height),
            Form::Method(a, _, all) => a.height.max(tallest(all)),
        };
        Self { form, span, height: below + 1 }
    }
}
