//! The helpers that `handlebars` lacks, or defines otherwise than the manual does.

use handlebars::template::TemplateElement;
use handlebars::{
    Context, Handlebars, HelperDef, JsonTruthy, RenderContext, RenderError, RenderErrorReason,
    Renderable, ScopedJson,
};
use serde_json::Value as Json;

use super::compiled::{Section, ill_typed};
use crate::language::expr::keywords::keywords;
use crate::language::expr::{Budget, EvalError, Value};
use crate::shared::markdown;

const MAX_INDENT: u64 = 200;

/// Starts the section whose number it is given.
pub(super) const ENTER: &str = "enter";
/// Gives the escaped text of a value. The crate would print a record as `[object]`.
pub(super) const PRINT: &str = "print";
/// Charges for a computed item or a key, which the crate copies each time that it is read.
pub(super) const COPY: &str = "copy";
/// Indents its body. The crate's partials would indent empty lines too.
pub(super) const INDENT_BLOCK: &str = "indent-block";

keywords! {
    /// The helpers that a template may name.
    Helper {
        Eq "eq", Ne "ne", Gt "gt", Gte "gte", Lt "lt", Lte "lte", And "and", Or "or", Not "not",
        Len "len", Json "json", Join "join", Fence "fence", Indent "indent", Escape "escape",
        Backticks "backticks",
    }
}

/// Why a helper stopped the rendering.
#[derive(Debug, thiserror::Error)]
pub(super) enum Interrupt {
    #[error("section {0} is not loaded")]
    NotLoaded(usize),
    #[error(transparent)]
    Failed(EvalError),
}

impl From<Interrupt> for RenderError {
    fn from(interrupt: Interrupt) -> Self {
        RenderErrorReason::NestedError(Box::new(interrupt)).into()
    }
}

impl From<EvalError> for RenderError {
    fn from(error: EvalError) -> Self {
        Interrupt::Failed(error).into()
    }
}

pub(super) fn registry<'a>(
    sections: &'a [Section],
    budget: &'a Budget,
    escape: fn(&str) -> String,
) -> Handlebars<'a> {
    use Helper::*;
    let mut registry = Handlebars::new();
    registry.register_escape_fn(handlebars::no_escape);
    let public =
        [Eq, Ne, And, Or, Len, Json, Join, Fence, Indent, Escape, Backticks].map(Helper::name);
    for name in public.into_iter().chain([ENTER, PRINT, COPY, INDENT_BLOCK]) {
        registry.register_helper(name, Box::new(Helpers { sections, budget, escape }));
    }
    registry
}

struct Helpers<'a> {
    sections: &'a [Section],
    budget: &'a Budget,
    escape: fn(&str) -> String,
}

impl HelperDef for Helpers<'_> {
    fn call_inner<'reg: 'rc, 'rc>(
        &self,
        call: &handlebars::Helper<'rc>,
        registry: &'reg Handlebars<'reg>,
        context: &'rc Context,
        state: &mut RenderContext<'reg, 'rc>,
    ) -> Result<ScopedJson<'rc>, RenderError> {
        let arguments: Vec<&Json> = call.params().iter().map(|each| each.value()).collect();
        let result = match (call.name(), &arguments[..], call.template()) {
            (ENTER, [section], _) => self.enter(section, context).map(|()| Json::Null)?,
            (PRINT, [value], _) => {
                let text = (self.escape)(&printed(value));
                self.budget.bytes(text.len())?;
                text.into()
            }
            (COPY, [value], _) => {
                self.budget.bytes(value.as_str().map_or(0, str::len))?;
                (*value).clone()
            }
            (INDENT_BLOCK, [Json::String(indent)], Some(body)) => {
                self.indented(&body.renders(registry, context, state)?, indent)?.into()
            }
            // The operands of `and` and `or` are in the body, so that only those needed are read.
            (name, [], Some(body)) => {
                let decisive = name == Helper::Or.name();
                for element in &body.elements {
                    let TemplateElement::Expression(operand) = element else { continue };
                    operand.params[0].expand(registry, context, state)?;
                    let value = operand.params[1].expand(registry, context, state)?;
                    if value.value().is_truthy(false) == decisive {
                        return Ok(Json::Bool(decisive).into());
                    }
                }
                Json::Bool(!decisive)
            }
            (name, arguments, _) => self.compute(name, arguments)?,
        };
        Ok(result.into())
    }
}

impl Helpers<'_> {
    fn enter(&self, section: &Json, context: &Context) -> Result<(), RenderError> {
        let index = section.as_u64().ok_or_else(ill_typed)? as usize;
        let Section { steps, bytes, inputs } = &self.sections[index];
        if !inputs.is_empty() && context.data()[index].is_null() {
            return Err(Interrupt::NotLoaded(index).into());
        }
        self.budget.steps(*steps)?;
        Ok(self.budget.bytes(*bytes)?)
    }

    fn compute(&self, name: &str, arguments: &[&Json]) -> Result<Json, EvalError> {
        let helper = Helper::parse(name).ok_or_else(ill_typed)?;
        match (helper, arguments) {
            (Helper::Len, [Json::Array(items)]) => return Ok(items.len().into()),
            (Helper::Len, [Json::Object(entries)]) => return Ok(entries.len().into()),
            _ => {}
        }
        let values: Vec<Value> = arguments.iter().map(|&json| json.clone().into()).collect();
        values.iter().try_for_each(|value| self.budget.charge_value(value))?;
        Ok(match (helper, arguments) {
            (Helper::Eq, [_, _]) => (values[0] == values[1]).into(),
            (Helper::Ne, [_, _]) => (values[0] != values[1]).into(),
            (Helper::Len, [Json::String(text)]) => text.chars().count().into(),
            // None, or an input that was loaded as its size.
            (Helper::Len, [size]) => size.as_u64().unwrap_or_default().into(),
            (Helper::Json, [value]) => format!("{value:#}").into(),
            (Helper::Join, [list, Json::String(separator)]) => {
                let items = Vec::from_iter(list.as_array().into_iter().flatten().map(printed));
                self.budget.bytes(separator.len().saturating_mul(items.len()))?;
                items.join(separator).into()
            }
            (Helper::Fence, [text, language @ ..]) => {
                let language = language.first().and_then(|language| language.as_str());
                markdown::fenced(&printed(text), language.unwrap_or_default()).into()
            }
            (Helper::Escape, [text]) => markdown::escape(&printed(text)).into(),
            (Helper::Backticks, [text]) => markdown::backticks(&printed(text)).into(),
            (Helper::Indent, [text, width]) => {
                let Some(columns) = width.as_u64().filter(|width| *width <= MAX_INDENT) else {
                    let message = format!("`indent` takes 0 to {MAX_INDENT} columns, not {width}");
                    return Err(EvalError::new(message));
                };
                self.indented(&printed(text), &" ".repeat(columns as usize))?.into()
            }
            _ => return Err(ill_typed()),
        })
    }

    /// Empty lines stay empty.
    fn indented(&self, text: &str, indent: &str) -> Result<String, EvalError> {
        let mut out = String::new();
        for line in text.split_inclusive('\n') {
            self.budget.bytes(indent.len() + 16)?;
            let is_empty = line.trim_end_matches(['\r', '\n']).is_empty();
            out.extend([if is_empty { "" } else { indent }, line]);
        }
        Ok(out)
    }
}

fn printed(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
