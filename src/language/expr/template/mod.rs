//! Handlebars templates, which the `handlebars` crate parses and renders. In between, the tree is
//! checked against the types and its names are resolved, so what is rendered is what was checked.

mod arguments;
mod blocks;
mod compiled;
mod helpers;
mod lower;
mod paths;
mod skeleton;
mod tags;

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use self::compiled::Compiled;
use self::lower::Lowering;
use super::{Env, EvalError, Scope};
use crate::language::diagnostic::{Problem, Spanned, Text};

/// Finds the file that `{{> "name"}}` names, or reports why it cannot.
type Include<'a> = dyn FnMut(&Spanned<String>, &mut Vec<Problem>) -> Option<Text> + 'a;

#[derive(Debug, Clone)]
pub(crate) struct Template {
    pub text: Text,
    /// Rendered one after another. Text with no tags has none.
    parts: Vec<Arc<Compiled>>,
    reads: Vec<Spanned<String>>,
    /// Each `eq` or `ne` of a value of the scope and a string.
    pub comparisons: Vec<TextComparison>,
    tag_bytes: usize,
    /// The texts that it includes, in reading order.
    included: Vec<Arc<str>>,
}

#[derive(Debug, Clone)]
pub(crate) struct TextComparison {
    pub name: Spanned<String>,
    pub fields: Vec<String>,
    pub text: String,
}

impl Template {
    pub fn compile(
        text: &Text,
        scope: &dyn Scope,
        include: &mut Include<'_>,
        problems: &mut Vec<Problem>,
    ) -> Template {
        let mut included = Vec::new();
        let mut recording = |name: &Spanned<String>, problems: &mut Vec<Problem>| {
            include(name, problems).inspect(|text| included.push(text.as_str().into()))
        };
        let mut lowering = Lowering::new(scope, &mut recording, problems);
        let elements = text.value.contains("{{").then(|| lowering.branch(|it| it.file(text)));
        let Lowering { tag_bytes, reads, comparisons, sections, .. } = lowering;
        let parts = Vec::from_iter(elements.map(|elements| Compiled { elements, sections }.into()));
        Template { text: text.clone(), parts, tag_bytes, reads, comparisons, included }
    }

    /// Its text as written, with each included file in place of the tag that names it.
    pub fn with_includes(&self) -> String {
        let mut texts = self.included.iter();
        let whole = expand(self.text.as_str(), &mut texts);
        texts.fold(whole, |whole, text| whole + text)
    }

    /// This template, a blank line, and `next`.
    pub fn followed_by(mut self, next: Template) -> Template {
        let gap = if self.text.value.ends_with('\n') { "\n" } else { "\n\n" };
        if !self.parts.is_empty() || !next.parts.is_empty() {
            let plain = |text: &str| vec![Arc::new(Compiled::of_text(text))];
            let parts =
                |template: &Template| template.literal().map_or(template.parts.clone(), plain);
            self.parts = [parts(&self), plain(gap), parts(&next)].concat();
        }
        self.text.value.extend([gap, next.text.as_str()]);
        self.reads.extend(next.reads);
        self.comparisons.extend(next.comparisons);
        self.tag_bytes += next.tag_bytes;
        self
    }

    pub fn render(&self, env: &dyn Env) -> Result<String, EvalError> {
        self.render_escaped(env, str::to_owned)
    }

    /// Passes each printed value through `escape`, and leaves the template's own text alone.
    pub fn render_escaped(
        &self,
        env: &dyn Env,
        escape: fn(&str) -> String,
    ) -> Result<String, EvalError> {
        if let Some(text) = self.literal() {
            return Ok(text.to_owned());
        }
        self.parts.iter().map(|part| part.render(env, escape)).collect()
    }

    /// The size of its tags, which is what it cost to compile.
    pub fn tag_bytes(&self) -> usize {
        self.tag_bytes
    }

    /// The text, if it has no `{{ }}`.
    pub fn literal(&self) -> Option<&str> {
        self.parts.is_empty().then_some(self.text.as_str())
    }

    /// Each use of a value of the scope, in included files too.
    pub fn reads(&self) -> Vec<Spanned<String>> {
        self.reads.clone()
    }
}

fn expand(text: &str, included: &mut std::slice::Iter<'_, Arc<str>>) -> String {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{~?\s*>[^}]*\}\}\n?").expect("the pattern is valid"));
    let file = |tag: &Captures<'_>| match included.next() {
        Some(text) => expand(text, included),
        None => tag[0].to_owned(),
    };
    TAG.replace_all(text, file).into_owned()
}
