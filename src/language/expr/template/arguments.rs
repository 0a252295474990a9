//! What stands inside a tag: paths, literals and calls of helpers.

use handlebars::Path;
use handlebars::template::{HelperTemplate, Parameter, TemplateElement};

use super::lower::{Cursor, Lowering};
use super::node::{Block, Helper, Operand};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::check::outside_enum;
use crate::language::expr::{Type, Value};

pub(super) struct Argument {
    pub operand: Operand,
    pub ty: Type,
    pub span: Span,
}

impl Argument {
    fn invalid(span: Span) -> Self {
        Self { operand: Operand::Literal(Value::Null), ty: Type::Unknown, span }
    }
}

impl Lowering<'_, '_> {
    pub fn expression(&mut self, tag: &HelperTemplate, cursor: &mut Cursor) -> Argument {
        if tag.params.is_empty() && tag.hash.is_empty() {
            return self.argument(&tag.name, cursor);
        }
        let name = tag.name.as_name().unwrap_or_default();
        let span = cursor.span_of_word(name);
        let arguments: Vec<_> = tag.params.iter().map(|each| self.argument(each, cursor)).collect();
        let Some(helper) = Helper::written(name) else {
            let known = Helper::ALL.iter().map(|helper| helper.name());
            let problem = Problem::unknown_name("helper", name, span, known);
            self.problems.push(match Block::written(name) {
                Some(_) => problem.help(format!("a block starts with `#`: `{{{{#{name} …}}}}`")),
                None => problem,
            });
            return Argument::invalid(span);
        };
        if !tag.hash.is_empty() {
            self.unsupported(span, &format!("`{name}` takes no named arguments"));
            return Argument::invalid(span);
        }
        let ty = self.helper(helper, &arguments, span);
        let operands = arguments.into_iter().map(|argument| argument.operand).collect();
        Argument { operand: Operand::Helper(helper, operands), ty, span }
    }

    pub fn argument(&mut self, parameter: &Parameter, cursor: &mut Cursor) -> Argument {
        match parameter {
            Parameter::Name(written)
            | Parameter::Path(Path::Relative((_, written)) | Path::Local((_, _, written))) => {
                self.path(written, cursor)
            }
            Parameter::Literal(json) => {
                let value = Value::from(json.clone());
                let ty = match &value {
                    Value::Null => Type::optional(Type::Never),
                    Value::Bool(_) => Type::Bool,
                    Value::Int(_) => Type::Int,
                    Value::Double(_) => Type::Double,
                    Value::String(_) => Type::String,
                    Value::List(_) | Value::Map(_) => Type::Json,
                };
                Argument {
                    span: cursor.span_of_word(&value.to_string()),
                    operand: Operand::Literal(value),
                    ty,
                }
            }
            Parameter::Subexpression(inner)
                if let TemplateElement::Expression(tag) = inner.as_element() =>
            {
                self.expression(tag, cursor)
            }
            _ => {
                self.unsupported(cursor.tag(), "this kind of argument is not supported");
                Argument::invalid(cursor.tag())
            }
        }
    }

    fn helper(&mut self, helper: Helper, arguments: &[Argument], span: Span) -> Type {
        match (helper, arguments) {
            (Helper::Eq | Helper::Ne, [a, b]) => self.comparable(a, b),
            (Helper::Gt | Helper::Gte | Helper::Lt | Helper::Lte, [a, b]) => {
                for side in [a, b] {
                    self.require(side, Type::Double.accepts(&side.ty), "a number");
                }
            }
            (Helper::And | Helper::Or, [_, _, ..]) | (Helper::Not | Helper::Json, [_]) => {}
            (Helper::Len, [a]) => {
                let sized = a.ty.required().is_text()
                    || matches!(a.ty.required(), Type::List(_) | Type::Map(_));
                self.require(a, sized, "a string, a list or a map");
            }
            (Helper::Join, [list, separator]) => {
                self.require(list, matches!(list.ty.required(), Type::List(_)), "a list");
                self.require(separator, separator.ty.is_text(), "a string");
            }
            (Helper::Fence, [_]) => {}
            (Helper::Fence, [_, language]) => {
                self.require(language, language.ty.is_text(), "a string")
            }
            (Helper::Indent, [_, width]) => self.require(width, width.ty == Type::Int, "`int`"),
            _ => {
                let usage = match helper {
                    Helper::Not | Helper::Len | Helper::Json => "value",
                    Helper::Join => "list \", \"",
                    Helper::Fence => "text \"language\"",
                    Helper::Indent => "text 4",
                    _ => "a b",
                };
                let message = format!("`{helper}` has the wrong number of arguments");
                let problem = Problem::new(Code::TypeMismatch, span, message);
                self.problems.push(problem.help(format!("write `{helper} {usage}`")));
            }
        }
        match helper {
            Helper::Len => Type::Int,
            Helper::Json | Helper::Join | Helper::Fence | Helper::Indent => Type::String,
            _ => Type::Bool,
        }
    }

    fn comparable(&mut self, a: &Argument, b: &Argument) {
        self.require(b, a.ty.join(&b.ty).is_some(), &format!("`{}`", a.ty));
        for (one, other) in [(a, b), (b, a)] {
            if let (Type::Enum(ty), Operand::Literal(Value::String(text))) =
                (one.ty.required(), &other.operand)
                && ty.declared
                && !ty.values.iter().any(|value| value == &**text)
            {
                self.problems.push(outside_enum(text, ty, other.span));
            }
        }
    }

    fn require(&mut self, argument: &Argument, fits: bool, wanted: &str) {
        if !fits {
            self.refuse(argument, wanted);
        }
    }

    pub fn refuse(&mut self, argument: &Argument, wanted: &str) {
        if !argument.ty.is_open() {
            let message = format!("expected {wanted}, found `{}`", argument.ty);
            self.problems.push(Problem::new(Code::TypeMismatch, argument.span, message));
        }
    }
}
