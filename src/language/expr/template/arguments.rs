//! What stands inside a tag: paths, literals and calls of helpers.

use handlebars::Path;
use handlebars::template::{HelperTemplate, Parameter, TemplateElement};
use serde_json::Value as Json;

use super::TextComparison;
use super::blocks::BlockKind;
use super::compiled::{block_call, branch, call};
use super::helpers::Helper;
use super::lower::{Cursor, Lowering};
use super::paths::Location;
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::language::expr::check::not_in_enum;
use crate::language::expr::{Type, Value};

pub(super) struct Argument {
    pub parameter: Parameter,
    pub ty: Type,
    pub span: Span,
    /// Where it leads, if it is a path.
    pub location: Option<Location>,
    /// Its index among the section's inputs, if it is one.
    pub input: Option<usize>,
    /// The locations that must hold a value when it is false, and when it is true.
    pub present: [Vec<Location>; 2],
}

impl Argument {
    pub fn new(parameter: Parameter, ty: Type, span: Span) -> Self {
        Self { parameter, ty, span, location: None, input: None, present: Default::default() }
    }

    pub fn invalid(span: Span) -> Self {
        Self::new(Parameter::Literal(Json::Null), Type::Unknown, span)
    }

    pub fn present_if(&self, truth: bool) -> &[Location] {
        &self.present[usize::from(truth)]
    }
}

impl Lowering<'_, '_> {
    pub fn expression(&mut self, tag: &HelperTemplate, cursor: &mut Cursor) -> Argument {
        if tag.params.is_empty() && tag.hash.is_empty() {
            return self.argument(&tag.name, cursor);
        }
        let name = tag.name.as_name().unwrap_or_default();
        let span = cursor.span_of_word(name);
        let helper = Helper::parse(name);
        let short_circuits = matches!(helper, Some(Helper::And | Helper::Or));
        let (mut arguments, mut entries) = (Vec::new(), Vec::new());
        for parameter in &tag.params {
            let mut lower = |it: &mut Self| {
                arguments.push(it.argument(parameter, cursor));
                if short_circuits || matches!(helper, Some(Helper::Not | Helper::Len)) {
                    arguments.last().inspect(|argument| it.load_size_only(argument));
                }
            };
            if short_circuits {
                entries.push(Parameter::Subexpression(self.in_section(lower).0));
            } else {
                lower(self);
            }
        }
        let Some(helper) = helper else {
            let known = Helper::ALL.iter().map(|helper| helper.name());
            let problem = Problem::unknown_name("helper", name, span, known);
            self.problems.push(match BlockKind::parse(name) {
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
        let present = [false, true].map(|truth| implied(helper, &arguments, truth));
        let parameters = arguments.into_iter().map(|argument| argument.parameter);
        let call = if short_circuits {
            let operand = |(enter, operand)| *call(name, vec![enter, operand]).element;
            let operands = entries.into_iter().zip(parameters).map(operand).collect();
            block_call(name, Vec::new(), |tag| tag.template = branch(operands))
        } else {
            call(name, parameters.collect())
        };
        Argument { present, ..Argument::new(Parameter::Subexpression(call), ty, span) }
    }

    pub fn load_size_only(&mut self, argument: &Argument) {
        if let Some(index) = argument.input {
            self.sections[self.section].inputs[index].size_only = true;
        }
    }

    pub fn argument(&mut self, parameter: &Parameter, cursor: &mut Cursor) -> Argument {
        self.sections[self.section].steps += 1;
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
                let span = cursor.span_of_word(&value.to_string());
                Argument::new(Parameter::Literal(value.to_json()), ty, span)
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
            (Helper::Fence | Helper::Escape | Helper::Backticks, [_]) => {}
            (Helper::Fence, [_, syntax]) => self.require(syntax, syntax.ty.is_text(), "a string"),
            (Helper::Indent, [_, width]) => self.require(width, width.ty == Type::Int, "`int`"),
            _ => {
                let usage = match helper {
                    Helper::Not | Helper::Len | Helper::Json => "value",
                    Helper::Escape | Helper::Backticks => "text",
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
            Helper::Escape | Helper::Backticks => Type::String,
            _ => Type::Bool,
        }
    }

    fn comparable(&mut self, a: &Argument, b: &Argument) {
        if !self.scope.spend(a.ty.check_steps() + b.ty.check_steps(), b.span) {
            return;
        }
        self.require(b, a.ty.join(&b.ty).is_some(), &format!("`{}`", a.ty));
        for (one, other) in [(a, b), (b, a)] {
            if let (Some(index), Parameter::Literal(Json::String(text))) =
                (one.input, &other.parameter)
            {
                let input = &self.sections[self.section].inputs[index];
                let name = Spanned::new(input.name.clone(), one.span);
                self.comparisons.push(TextComparison {
                    name,
                    fields: input.path.clone(),
                    text: text.clone(),
                });
            }
            if let (Type::Enum(ty), Parameter::Literal(Json::String(text))) =
                (one.ty.required(), &other.parameter)
                && ty.declared
                && !ty.values.contains(text)
            {
                self.problems.push(not_in_enum(text, ty, other.span));
            }
        }
    }

    pub fn require(&mut self, argument: &Argument, fits: bool, wanted: &str) {
        if !fits && !argument.ty.is_wildcard() {
            let message = format!("expected {wanted}, found `{}`", argument.ty);
            self.problems.push(Problem::new(Code::TypeMismatch, argument.span, message));
        }
    }
}

/// The locations that must hold a value if the call comes out as `truth`.
fn implied(helper: Helper, arguments: &[Argument], truth: bool) -> Vec<Location> {
    let of_all =
        |truth| arguments.iter().flat_map(|each| each.present_if(truth)).cloned().collect();
    match (helper, truth, arguments) {
        (Helper::And, true, _) | (Helper::Or, false, _) => of_all(truth),
        (Helper::Not, ..) => of_all(!truth),
        (Helper::Ne, true, [a, b]) | (Helper::Eq, false, [a, b])
            if b.parameter == Parameter::Literal(Json::Null) =>
        {
            Vec::from_iter(a.location.clone())
        }
        _ => Vec::new(),
    }
}
