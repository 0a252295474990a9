use super::check::Checker;
use super::eval::Evaluator;
use super::parser::parse;
use super::{Env, EvalError, Scope, Term, TermKind, Type, Value};
use crate::language::diagnostic::{Problem, Span, Spanned, Text};

/// The stack that an [`Env`] may use between one evaluation and the next, in levels.
const LEVELS_PER_CALL: usize = 3;

/// A checked expression in a subset of CEL.
#[derive(Debug, Clone)]
pub(crate) struct Expr {
    pub text: Text,
    pub root: Term,
}

impl Expr {
    /// Reports every mistake. After one, the type is [`Type::Unknown`].
    pub fn compile(
        text: &Text,
        expected: Option<&Type>,
        scope: &dyn Scope,
        problems: &mut Vec<Problem>,
    ) -> Expr {
        let before = problems.len();
        let mut root = match parse(text) {
            Ok(syntax) => Checker::new(scope, problems).check(&syntax, expected),
            Err(problem) => {
                problems.push(*problem);
                Term { kind: TermKind::Invalid(Vec::new()), span: text.span, ty: Type::Unknown }
            }
        };
        if problems.len() > before {
            root.ty = Type::Unknown;
        }
        Expr { text: text.clone(), root }
    }

    /// The values that a text reads, whatever mistakes it has.
    pub fn reads_of(text: &Text, scope: &dyn Scope) -> Vec<Spanned<String>> {
        let Ok(syntax) = parse(text) else { return Vec::new() };
        let mut ignored = Vec::new();
        let mut checker = Checker::new(scope, &mut ignored);
        checker.reads_only = true;
        Expr { text: text.clone(), root: checker.check(&syntax, None) }.reads()
    }

    /// An expression that no file spells out, for which `span` is to blame.
    pub fn implied(kind: TermKind, ty: Type, span: Span) -> Expr {
        let root = Term { kind, span, ty };
        Expr { text: Text::implied(&root.to_string(), span), root }
    }

    pub fn ty(&self) -> &Type {
        &self.root.ty
    }

    pub fn eval(&self, env: &dyn Env) -> Result<Value, EvalError> {
        self.root.eval(env)
    }

    /// Each use of a value of the scope, in reading order.
    pub fn reads(&self) -> Vec<Spanned<String>> {
        let mut names = Vec::new();
        self.root.walk(&mut |term| {
            if let TermKind::Name(name) = &term.kind {
                names.push(Spanned::new(name.clone(), term.span));
            }
        });
        names
    }
}

impl Term {
    /// It must not be from inside a comprehension, whose variable would have no value.
    pub fn eval(&self, env: &dyn Env) -> Result<Value, EvalError> {
        let _guard = env.budget().descend(LEVELS_PER_CALL)?;
        Evaluator::new(env).eval(self)
    }
}
