//! Global functions, tables and comprehensions.

use super::collections::{coerce_to_map, element_of};
use super::{Checker, Typed};
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::language::expr::builtin::GLOBALS;
use crate::language::expr::syntax::{Syntax, SyntaxKind};
use crate::language::expr::{
    Builtin, Comprehension, Macro, NameKind, Term, TermKind, Type, Value, is_builtin,
};

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Spanned<String>, arguments: &[Syntax]) -> Typed {
        let builtin = Builtin::parse(&name.value).filter(|builtin| builtin.is_global());
        match (name.value.as_str(), builtin, arguments) {
            ("has", _, [argument]) => self.has(argument),
            ("values", _, [argument]) => self.values(argument),
            (_, Some(builtin), [argument]) => self.conversion(builtin, argument),
            (global, ..) if is_builtin(global) => {
                self.report(wrong_arity(name, &["value"], arguments.len()));
                self.invalid(None, arguments)
            }
            _ => self.table(name, arguments),
        }
    }

    /// Still looks for mistakes in the arguments of a call that cannot be made.
    pub(super) fn invalid(&mut self, receiver: Option<Term>, arguments: &[Syntax]) -> Typed {
        let mut terms = Vec::from_iter(receiver);
        for argument in arguments {
            terms.push(self.infer(argument));
        }
        (TermKind::Invalid(terms), Type::Unknown)
    }

    fn conversion(&mut self, builtin: Builtin, argument: &Syntax) -> Typed {
        let mut argument = self.infer(argument);
        if builtin == Builtin::Size {
            coerce_to_map(&mut argument, &Type::map(Type::Never));
        }
        let scalar = argument.ty.is_text() || argument.ty.is_number();
        let (fits, wanted, ty) = match builtin {
            Builtin::Size => {
                (builtin.is_method_of(&argument.ty), "a string, a list or a map", Type::Int)
            }
            Builtin::Int => (scalar, "a string or a number", Type::Int),
            Builtin::Fail => (argument.ty.is_text(), "a string", Type::Never),
            Builtin::String => {
                let wanted = "a string, a number or a bool (`json(…)` takes any value)";
                (scalar || argument.ty == Type::Bool, wanted, Type::String)
            }
            _ => (true, "", Type::String),
        };
        self.require(&argument, fits, wanted);
        (TermKind::Builtin(builtin, vec![argument]), ty)
    }

    fn has(&mut self, argument: &Syntax) -> Typed {
        let SyntaxKind::Field(target, name) = &argument.kind else {
            let message = "`has` takes a field, as in `has(record.field)`";
            let problem = Problem::new(Code::Syntax, argument.span, message);
            self.report(problem.help("to test an optional, write `.hasValue()`"));
            return self.invalid(None, std::slice::from_ref(argument));
        };
        let target = self.infer(target);
        self.field_type(&target, &name.value, name.span);
        (TermKind::Has(Box::new(target), name.value.clone()), Type::Bool)
    }

    fn values(&mut self, argument: &Syntax) -> Typed {
        let span = argument.span;
        let SyntaxKind::Literal(Value::String(name)) = &argument.kind else {
            let message = "expected an enum's name in quotes: `values('NAME')`";
            self.report(Problem::new(Code::Syntax, span, message));
            return self.invalid(None, &[]);
        };
        let problem = match self.scope.named_type(name) {
            Some(Type::Enum(ty)) => {
                self.scope.note(NameKind::Type, name, span, &Type::Unknown);
                return (TermKind::Literal(ty.values.clone().into()), Type::list(Type::Enum(ty)));
            }
            Some(Type::Unknown) => return self.invalid(None, &[]),
            Some(_) => Problem::new(Code::TypeMismatch, span, format!("`{name}` is not an enum")),
            None => Problem::unknown_name("enum", name, span, self.scope.type_names()),
        };
        (TermKind::Invalid(Vec::new()), self.report(problem))
    }

    fn table(&mut self, name: &Spanned<String>, arguments: &[Syntax]) -> Typed {
        let Some(signature) = self.scope.table(&name.value) else {
            self.unknown_function(name);
            return self.unknown_call(None, arguments);
        };
        self.scope.note(NameKind::Table, &name.value, name.span, &signature.gives);
        let has_right_arity = signature.givens.len() == arguments.len();
        if !has_right_arity {
            let givens: Vec<_> = signature.givens.iter().map(|(name, _)| name.as_str()).collect();
            self.report(wrong_arity(name, &givens, arguments.len()));
        }
        let mut terms = Vec::new();
        for (at, argument) in arguments.iter().enumerate() {
            let given = signature.givens.get(at).filter(|_| has_right_arity);
            terms.push(self.check(argument, given.map(|(_, ty)| ty)));
        }
        (TermKind::Table(name.clone(), terms), signature.gives)
    }

    fn unknown_function(&mut self, Spanned { value: name, span }: &Spanned<String>) {
        let known = self.scope.table_names().into_iter().chain(GLOBALS.map(str::to_owned));
        let problem = Problem::unknown_name("table or function", name, *span, known);
        self.report(if Builtin::parse(name).is_some() || Macro::parse(name).is_some() {
            problem.help(format!("it is a method: write `value.{name}(…)`"))
        } else {
            problem
        });
    }

    /// Like [`Self::invalid`], for what may be a misspelt macro whose variable must not be reported.
    pub(super) fn unknown_call(&mut self, receiver: Option<Term>, arguments: &[Syntax]) -> Typed {
        let outer = self.locals.len();
        if let [Syntax { kind: SyntaxKind::Name(variable), .. }, _, ..] = arguments
            && receiver.is_some()
        {
            self.locals.push((variable.clone(), Type::Unknown));
        }
        let typed = self.invalid(receiver, arguments);
        self.locals.truncate(outer);
        typed
    }

    pub(super) fn comprehension(
        &mut self,
        (kind, span): (Macro, Span),
        mut range: Term,
        arguments: &[Syntax],
        expected: Option<&Type>,
    ) -> Typed {
        let (variable, filter, body) = match arguments {
            [Syntax { kind: SyntaxKind::Name(name), .. }, body] => (name, None, body),
            [Syntax { kind: SyntaxKind::Name(name), .. }, filter, body] if kind == Macro::Map => {
                (name, Some(filter), body)
            }
            _ => {
                let message =
                    format!("`{kind}` takes a name and an expression: `list.{kind}(x, …)`");
                let ty = self.report(Problem::new(Code::Syntax, span, message));
                return (TermKind::Invalid(vec![range]), ty);
            }
        };
        coerce_to_map(&mut range, &Type::map(Type::Never));
        let element = match &range.ty {
            Type::List(element) => (**element).clone(),
            Type::Map(_) => Type::String,
            _ => self.reject(&range, "a list or a map"),
        };
        self.locals.push((variable.clone(), element.clone()));
        let filter = filter.map(|filter| self.check(filter, Some(&Type::Bool)));
        let body = match kind {
            Macro::Map => self.check(body, element_of(expected)),
            Macro::SortBy => self.infer(body),
            _ => self.check(body, Some(&Type::Bool)),
        };
        self.locals.pop();
        if kind == Macro::SortBy {
            self.require(&body, is_sortable(&body.ty), "a number, a string or a bool to sort by");
        }
        let ty = match kind {
            Macro::Map => Type::list(body.ty.clone()),
            Macro::Filter | Macro::SortBy => Type::list(element),
            Macro::All | Macro::Exists | Macro::ExistsOne => Type::Bool,
        };
        let variable = variable.clone();
        let comprehension = Comprehension { kind, range, variable, filter, body };
        (TermKind::Comprehension(Box::new(comprehension)), ty)
    }
}

pub(super) fn is_sortable(ty: &Type) -> bool {
    ty.is_text() || ty.is_number() || ty.is_wildcard() || *ty == Type::Bool
}

pub(super) fn wrong_arity(name: &Spanned<String>, parameters: &[&str], found: usize) -> Problem {
    let Spanned { value: name, span } = name;
    let count = parameters.len();
    let plural = if count == 1 { "" } else { "s" };
    let message = format!("`{name}` takes {count} argument{plural}, not {found}");
    Problem::new(Code::TypeMismatch, *span, message)
        .help(format!("write `{name}({})`", parameters.join(", ")))
}
