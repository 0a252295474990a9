//! Handlebars templates. The `handlebars` crate parses them. Its tree is then checked against the
//! types and lowered to nodes whose names are resolved, so what is rendered is what was checked.

mod arguments;
mod blocks;
mod lower;
mod node;
mod paths;
mod render;
mod skeleton;
mod tags;

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use self::lower::Lowering;
use self::node::Node;
use super::{Env, EvalError, Scope};
use crate::language::diagnostic::{Problem, Spanned, Text};

/// Finds the file that `{{> "name"}}` names, or reports why it cannot.
type Include<'a> = dyn FnMut(&Spanned<String>, &mut Vec<Problem>) -> Option<Text> + 'a;

#[derive(Debug, Clone)]
pub(crate) struct Template {
    pub text: Text,
    /// `None` for text with no tags.
    nodes: Option<Arc<[Node]>>,
    reads: Vec<Spanned<String>>,
    tag_bytes: usize,
    /// The texts that it includes, in reading order.
    included: Vec<Arc<str>>,
}

impl Template {
    pub fn compile(
        text: &Text,
        scope: &dyn Scope,
        include: &mut Include<'_>,
        problems: &mut Vec<Problem>,
    ) -> Template {
        if !text.value.contains("{{") {
            let (reads, included) = (Vec::new(), Vec::new());
            return Template { text: text.clone(), nodes: None, reads, tag_bytes: 0, included };
        }
        let mut included = Vec::new();
        let mut recording = |name: &Spanned<String>, problems: &mut Vec<Problem>| {
            include(name, problems).inspect(|text| included.push(text.as_str().into()))
        };
        let mut lowering = Lowering::new(scope, &mut recording, problems);
        let nodes = Some(lowering.file(text).into());
        let Lowering { tag_bytes, reads, .. } = lowering;
        Template { text: text.clone(), nodes, tag_bytes, reads, included }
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
        if self.nodes.is_some() || next.nodes.is_some() {
            let nodes = |template: &Template| match &template.nodes {
                Some(nodes) => nodes.to_vec(),
                None => vec![Node::Text(template.text.value.clone())],
            };
            let all = [nodes(&self), vec![Node::Text(gap.into())], nodes(&next)];
            self.nodes = Some(all.concat().into());
        }
        self.text.value.extend([gap, next.text.as_str()]);
        self.reads.extend(next.reads);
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
        match &self.nodes {
            Some(nodes) => render::render(nodes, env, escape),
            None => Ok(self.text.value.clone()),
        }
    }

    /// The size of its tags, which is what it cost to compile.
    pub fn tag_bytes(&self) -> usize {
        self.tag_bytes
    }

    /// The text, if it has no `{{ }}`.
    pub fn literal(&self) -> Option<&str> {
        self.nodes.is_none().then_some(self.text.as_str())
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
