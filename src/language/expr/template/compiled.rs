//! A checked template, in the form that `handlebars` renders.
//!
//! The crate wants all its data as JSON before it starts, but a value may be large, and a `let` in a
//! branch that is not taken must not be evaluated. So the data is loaded one [`Section`] at a time.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use handlebars::template::{HelperTemplate, Parameter, Subexpression, TemplateElement};
use handlebars::{Context, Path, PathSeg, RenderContext, RenderErrorReason, Renderable};
use serde_json::Value as Json;

use super::helpers::{Interrupt, registry};
use crate::language::expr::{Env, EvalError, Value};

#[derive(Debug, Default)]
pub(super) struct Compiled {
    pub elements: Vec<TemplateElement>,
    pub sections: Vec<Section>,
}

/// A part that is rendered whole or not at all: a template, a branch, or an operand of `and` or `or`.
#[derive(Debug, Default)]
pub(super) struct Section {
    pub steps: usize,
    /// The length of its plain text.
    pub bytes: usize,
    pub inputs: Vec<SectionInput>,
}

/// A part of one of the scope's values.
#[derive(Debug, Clone)]
pub(super) struct SectionInput {
    pub name: String,
    pub path: Vec<String>,
    /// It is only tested or measured, so a string, a list or a map is loaded as its size.
    pub size_only: bool,
}

impl Compiled {
    pub fn of_text(text: &str) -> Compiled {
        Compiled { elements: vec![TemplateElement::RawString(text.into())], sections: Vec::new() }
    }

    pub fn render(&self, env: &dyn Env, escape: fn(&str) -> String) -> Result<String, EvalError> {
        let registry = registry(&self.sections, env.budget(), escape);
        let mut context = Context::from(Json::Array(vec![Json::Null; self.sections.len()]));
        let (mut values, mut out) = (BTreeMap::new(), String::new());
        for element in &self.elements {
            // A helper cannot add to the data, so the element starts again once it has been added to.
            out += &loop {
                let render = || element.renders(&registry, &context, &mut RenderContext::new(None));
                let error = match env.budget().attempt(render) {
                    Ok(text) => break text,
                    Err(error) => error,
                };
                let interrupt = match error.reason() {
                    RenderErrorReason::NestedError(cause) => cause.downcast_ref(),
                    _ => None,
                };
                match interrupt {
                    Some(&Interrupt::NotLoaded(section)) => {
                        let inputs = self.sections[section].inputs.iter();
                        let loaded = inputs.map(|input| input.load(env, &mut values));
                        context.data_mut()[section] = loaded.collect::<Result<_, _>>()?;
                    }
                    Some(Interrupt::Failed(error)) => return Err(error.clone()),
                    None => return Err(ill_typed()),
                }
            };
        }
        Ok(out)
    }
}

impl SectionInput {
    fn load(&self, env: &dyn Env, values: &mut BTreeMap<String, Value>) -> Result<Json, EvalError> {
        if !values.contains_key(&self.name) {
            values.insert(self.name.clone(), env.value(&self.name)?);
        }
        let whole = &values[&self.name];
        let part = self.path.iter().try_fold(whole, |value, segment| match value {
            Value::List(items) => items.get(segment.parse::<usize>().ok()?),
            other => other.field(segment),
        });
        Ok(match part {
            None => Json::Null,
            Some(Value::String(text)) if self.size_only => text.chars().count().into(),
            Some(Value::List(items)) if self.size_only => items.len().into(),
            Some(Value::Map(entries)) if self.size_only => entries.len().into(),
            Some(value) => env.budget().charge_value(value).map(|()| value.to_json())?,
        })
    }
}

pub(super) fn ill_typed() -> EvalError {
    EvalError::new("the template has a mistake in it, or a value does not have its declared type")
}

pub(super) fn call(helper: &str, arguments: Vec<Parameter>) -> Subexpression {
    Subexpression::new(Parameter::Name(helper.into()), arguments, Default::default())
}

/// A call of a block helper, which `complete` gives its branches.
pub(super) fn block_call(
    helper: &str,
    arguments: Vec<Parameter>,
    complete: impl FnOnce(&mut HelperTemplate),
) -> Subexpression {
    let mut call = call(helper, arguments);
    if let TemplateElement::Expression(tag) = &mut *call.element {
        complete(tag);
    }
    call
}

pub(super) fn branch(elements: Vec<TemplateElement>) -> Option<handlebars::Template> {
    let mut template = handlebars::Template::new();
    template.elements = elements;
    Some(template)
}

/// The path at which [`Compiled::render`] puts an input of a section.
pub(super) fn input_path(section: usize, input: usize) -> Parameter {
    // The segment that stands for `@root` has no public name.
    static ROOT: LazyLock<PathSeg> = LazyLock::new(|| match Path::parse("@root.name") {
        Ok(Path::Relative((segments, _))) => segments[0].clone(),
        _ => unreachable!("`@root.name` is a relative path"),
    });
    let [section, input] = [section, input].map(|index| PathSeg::Named(index.to_string()));
    Parameter::Path(Path::Relative((vec![ROOT.clone(), section, input], String::new())))
}
