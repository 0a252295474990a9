use std::fmt;

use super::keywords::keywords;
use super::{Builtin, Type, Value, is_identifier};
use crate::language::diagnostic::{Span, Spanned};

/// A checked expression. It prints as source in one canonical spelling.
#[derive(Debug, Clone)]
pub(crate) struct Term {
    pub kind: TermKind,
    pub span: Span,
    pub ty: Type,
}

#[derive(Debug, Clone)]
pub(crate) enum TermKind {
    Literal(Value),
    /// A value of the scope.
    Name(String),
    /// The variable of an enclosing comprehension.
    Local(String),
    List(Vec<Term>),
    Record(Vec<(String, Term)>),
    Field(Box<Term>, String),
    Has(Box<Term>, String),
    Index(Box<Term>, Box<Term>),
    Not(Box<Term>),
    Negate(Box<Term>),
    Binary(BinaryOp, Box<Term>, Box<Term>),
    Conditional(Box<Term>, Box<Term>, Box<Term>),
    Table(Spanned<String>, Vec<Term>),
    /// A method's receiver is its first argument.
    Builtin(Builtin, Vec<Term>),
    Comprehension(Box<Comprehension>),
    /// A mistake that was reported, with the parts of it that could be checked.
    Invalid(Vec<Term>),
}

/// `range.kind(variable, filter, body)`. Only `map` can have a filter.
#[derive(Debug, Clone)]
pub(crate) struct Comprehension {
    pub kind: Macro,
    pub range: Term,
    pub variable: String,
    pub filter: Option<Term>,
    pub body: Term,
}

keywords! {
    Macro {
        Map "map", Filter "filter", All "all", Exists "exists", ExistsOne "exists_one", SortBy "sortBy",
    }
}

keywords! {
    BinaryOp {
        Or "||", And "&&",
        Equal "==", NotEqual "!=", Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=", In "in",
        Add "+", Subtract "-", Multiply "*", Divide "/", Remainder "%",
    }
}

const UNARY: u8 = 6;
const POSTFIX: u8 = 7;

impl BinaryOp {
    /// Higher binds tighter.
    pub(super) fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Add | Self::Subtract => 4,
            Self::Multiply | Self::Divide | Self::Remainder => 5,
            _ => 3,
        }
    }
}

impl Term {
    /// The terms directly inside this one, in reading order.
    pub fn children(&self) -> Vec<&Term> {
        use TermKind::*;
        match &self.kind {
            Literal(_) | Name(_) | Local(_) => Vec::new(),
            List(all) | Table(_, all) | Builtin(_, all) | Invalid(all) => all.iter().collect(),
            Record(fields) => fields.iter().map(|(_, term)| term).collect(),
            Field(a, _) | Has(a, _) | Not(a) | Negate(a) => vec![a],
            Index(a, b) | Binary(_, a, b) => vec![a, b],
            Conditional(a, b, c) => vec![a, b, c],
            Comprehension(c) => [&c.range].into_iter().chain(&c.filter).chain([&c.body]).collect(),
        }
    }

    /// Visits this term and all those inside it, in reading order.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Term)) {
        visit(self);
        for child in self.children() {
            child.walk(visit);
        }
    }

    /// The source, in brackets if it binds less tightly than `needed`.
    fn operand(&self, needed: u8) -> String {
        let precedence = match &self.kind {
            TermKind::Conditional(..) => 0,
            TermKind::Binary(op, ..) => op.precedence(),
            TermKind::Not(_) | TermKind::Negate(_) => UNARY,
            _ => POSTFIX,
        };
        if precedence < needed { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            TermKind::Literal(value) => f.write_str(&literal(value)),
            TermKind::Name(name) | TermKind::Local(name) => f.write_str(name),
            TermKind::List(items) => write!(f, "[{}]", commas(items)),
            TermKind::Record(fields) => {
                let key = |name: &str| if is_identifier(name) { name.into() } else { quoted(name) };
                let fields = fields.iter().map(|(name, term)| format!("{}: {term}", key(name)));
                write!(f, "{{{}}}", commas(fields))
            }
            TermKind::Field(target, name) if !is_identifier(name) => {
                write!(f, "{}[{}]", target.operand(POSTFIX), quoted(name))
            }
            TermKind::Field(target, name) => write!(f, "{}.{name}", target.operand(POSTFIX)),
            TermKind::Has(target, name) => write!(f, "has({}.{name})", target.operand(POSTFIX)),
            TermKind::Index(target, index) => write!(f, "{}[{index}]", target.operand(POSTFIX)),
            TermKind::Not(operand) => write!(f, "!{}", operand.operand(UNARY)),
            TermKind::Negate(operand) => write!(f, "-{}", operand.operand(UNARY)),
            TermKind::Binary(op, left, right) => {
                let (left, right) =
                    (left.operand(op.precedence()), right.operand(op.precedence() + 1));
                write!(f, "{left} {op} {right}")
            }
            TermKind::Conditional(condition, then, otherwise) => {
                write!(f, "{} ? {} : {otherwise}", condition.operand(1), then.operand(1))
            }
            TermKind::Table(name, givens) => write!(f, "{}({})", name.value, commas(givens)),
            TermKind::Builtin(builtin, arguments) => match arguments.split_first() {
                Some((receiver, rest)) if !builtin.is_global() => {
                    write!(f, "{}.{builtin}({})", receiver.operand(POSTFIX), commas(rest))
                }
                _ => write!(f, "{builtin}({})", commas(arguments)),
            },
            TermKind::Comprehension(c) => {
                let rest = commas(c.filter.iter().chain([&c.body]));
                write!(f, "{}.{}({}, {rest})", c.range.operand(POSTFIX), c.kind, c.variable)
            }
            TermKind::Invalid(_) => f.write_str("…"),
        }
    }
}

fn commas(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Double(number) => format!("{number:?}"),
        Value::List(items) => format!("[{}]", commas(items.iter().map(literal))),
        other => other.to_string(),
    }
}

fn quoted(text: &str) -> String {
    let mut out = String::from('\'');
    for c in text.chars() {
        match c {
            '\'' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            _ if c.is_control() => out += &format!("\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out + "'"
}
