use super::calls::{is_sortable, wrong_arity};
use super::collections::coerce_to_map;
use super::{Checker, Typed, errors};
use crate::language::diagnostic::{Alternatives, Code, Problem, Span, Spanned};
use crate::language::expr::pattern::{Measure, measure};
use crate::language::expr::syntax::Syntax;
use crate::language::expr::{Builtin, Macro, Term, TermKind, Type};
use crate::shared::suggest::suggestion;

const UNICODE_CLASS_STEPS: usize = 250;

impl Checker<'_> {
    pub(super) fn method(
        &mut self,
        receiver: &Syntax,
        name: &Spanned<String>,
        arguments: &[Syntax],
        expected: Option<&Type>,
    ) -> Typed {
        let receiver = self.infer(receiver);
        if let Some(kind) = Macro::parse(&name.value) {
            return self.comprehension((kind, name.span), receiver, arguments, expected);
        }
        // An item of `[]` has every method, since none of them can ever be called.
        let never = receiver.ty == Type::Never;
        let exists = |method: &Builtin| never || method.is_method_of(&receiver.ty);
        let Some(method) = Builtin::parse(&name.value).filter(exists) else {
            self.report_unknown_method(&receiver, &name.value, name.span);
            return self.unknown_call(Some(receiver), arguments);
        };
        let omits_end = method == Builtin::Substring && arguments.len() == 1;
        if arguments.len() != method.parameters().len() && !omits_end {
            self.report(wrong_arity(name, method.parameters(), arguments.len()));
            return self.invalid(Some(receiver), arguments);
        }
        let mut terms = vec![receiver];
        for argument in arguments {
            terms.push(self.check(argument, argument_type(method)));
        }
        let ty = match &mut terms[..] {
            _ if never => Type::Never,
            [list, rest @ ..] if matches!(list.ty, Type::List(_)) => {
                self.list_method(method, list, rest)
            }
            [optional, rest @ ..] if optional.ty.is_optional() => {
                self.optional_method(method, optional, rest)
            }
            [base, changes] if method == Builtin::Merge => self.merge(base, changes),
            all => self.text_method(method, all.get(1)),
        };
        (TermKind::Builtin(method, terms), ty)
    }

    fn report_unknown_method(&mut self, receiver: &Term, name: &str, span: Span) {
        let ty = &receiver.ty;
        let method = Builtin::parse(name);
        if matches!(ty, Type::Unknown | Type::Json)
            || method.is_some_and(|m| m.is_method_of(ty.required()))
        {
            self.reject(receiver, &format!("a value with the method `{name}`"));
            return;
        }
        let methods = Builtin::ALL.iter().filter(|m| m.is_method_of(ty)).map(|m| m.name());
        let macros = Macro::ALL.iter().filter(|_| matches!(ty, Type::List(_) | Type::Map(_)));
        let known = Alternatives::new("method", name, methods.chain(macros.map(|m| m.name())));
        let help = match (method, ty) {
            (Some(Builtin::Contains), Type::List(_) | Type::Map(_)) => {
                "write `item in collection`".to_owned()
            }
            (Some(method), _) if method.is_global() => format!("write `{name}(…)`"),
            (Some(Builtin::HasValue | Builtin::Value | Builtin::OrValue | Builtin::Or), _) => {
                "it is not optional, so it always has a value".to_owned()
            }
            _ => suggestion(name, &known.names),
        };
        let code = if method.is_some() { Code::TypeMismatch } else { Code::UnknownName };
        let problem = Problem::new(code, span, format!("`{ty}` has no method `{name}`"));
        self.report(problem.help(help).offer(known));
    }

    fn list_method(&mut self, method: Builtin, list: &Term, arguments: &[Term]) -> Type {
        let Type::List(element) = &list.ty else { return Type::Unknown };
        match (method, &**element, arguments) {
            (Builtin::Size, ..) => Type::Int,
            (Builtin::First | Builtin::Last, element, _) => Type::optional(element.clone()),
            (Builtin::IndexOf, element, [item]) => {
                errors::check_enum_literals(list, &Type::list(item.ty.clone()), self.problems);
                self.comparable(element, item, item.span);
                Type::Int
            }
            (Builtin::Flatten, inner @ Type::List(_), _) => inner.clone(),
            (Builtin::Flatten, inner, _) if !inner.is_wildcard() => {
                self.reject(list, "a list of lists")
            }
            (Builtin::Sort, element, _) if !is_sortable(element) => {
                let problem = errors::unexpected_type(list, "a list of numbers, strings or bools");
                self.report(problem.help("name what to sort by, as with `sortBy(x, x.field)`"))
            }
            (Builtin::Join, element, _) if Type::String.accepts(element) => Type::String,
            (Builtin::Join, ..) => self.reject(list, "a list of strings"),
            (Builtin::Sum, Type::Never, _) => Type::Int,
            (Builtin::Sum, element, _) if Type::Double.accepts(element) => element.clone(),
            (Builtin::Sum, ..) => self.reject(list, "a list of numbers"),
            _ => list.ty.clone(),
        }
    }

    fn optional_method(&mut self, method: Builtin, optional: &Term, rest: &mut [Term]) -> Type {
        let inner = optional.ty.required();
        let [other] = rest else {
            return if method == Builtin::HasValue { Type::Bool } else { inner.clone() };
        };
        coerce_to_map(other, inner);
        let kept = if method == Builtin::Or { &optional.ty } else { inner };
        kept.join(&other.ty).unwrap_or_else(|| self.report(errors::mismatch(other, kept)))
    }

    fn text_method(&mut self, method: Builtin, argument: Option<&Term>) -> Type {
        use Builtin::*;
        if let (Matches | Find | FindAll, Some(pattern)) = (method, argument)
            && let TermKind::Literal(literal) = &pattern.kind
            && let Some(text) = literal.as_str()
            && !self.reads_only
        {
            match measure(text) {
                Ok(Measure { unicode_classes, .. }) => {
                    self.scope.spend(unicode_classes * UNICODE_CLASS_STEPS, pattern.span);
                }
                Err(message) => {
                    self.report(Problem::new(Code::InvalidValue, pattern.span, message));
                }
            }
        }
        if let (Glob, Some(patterns)) = (method, argument) {
            let fits = patterns.ty.is_text() || Type::list(Type::String).accepts(&patterns.ty);
            self.require(patterns, fits, "a pattern or a list of patterns");
        }
        match method {
            Size => Type::Int,
            Contains | StartsWith | EndsWith | Matches | Glob => Type::Bool,
            Find => Type::optional(Type::String),
            FindAll | Split | Lines => Type::list(Type::String),
            Dirname => Type::Path,
            _ => Type::String,
        }
    }

    fn merge(&mut self, base: &Term, changes: &Term) -> Type {
        let (Type::Record(base), Type::Record(new)) = (&base.ty, &changes.ty) else {
            return self.reject(changes, "a record");
        };
        let mut fields = base.fields.clone();
        for (name, ty) in &new.fields {
            let merged = match base.fields.get(name) {
                // An optional that is none leaves the old value in place.
                Some(old) if ty.is_optional() && !ty.is_null() => old.join(ty.required()).unwrap_or_else(|| {
                    let message = format!("the field `{name}` is `{ty}` here, but `{old}` in the record that it changes");
                    self.report(Problem::new(Code::TypeMismatch, changes.span, message))
                }),
                _ => ty.clone(),
            };
            fields.insert(name.clone(), merged);
        }
        Type::of_fields(fields)
    }
}

/// The type of each argument, where it does not depend on the receiver.
fn argument_type(method: Builtin) -> Option<&'static Type> {
    use Builtin::*;
    match method {
        Slice | Substring | Tail => Some(&Type::Int),
        IndexOf | Glob | OrValue | Or | Merge => None,
        _ => Some(&Type::String),
    }
}
