//! The values of keys: expressions, templates, counts and names.

use super::{Lower, invalid_name, spanned, type_mismatch};
use crate::language::diagnostic::{Code, Problem, Spanned, Text};
use crate::language::expr::{Expr, Template, Type, is_identifier};
use crate::language::spec::{Bound, Count, Namespace};
use crate::language::syntax::{KeyKind, Node};
use crate::shared::glob::Globs;
use crate::shared::suggest::one_of;

impl Lower<'_, '_> {
    pub(super) fn expr(&mut self, text: &Text, expected: Option<&Type>) -> Expr {
        Expr::compile(text, expected, &self.names, &mut self.loader.problems)
    }

    pub(super) fn expr_at(&mut self, node: &Node, key: &str, ty: Option<&Type>) -> Option<Expr> {
        Some(self.expr(node.prop(key)?, ty))
    }

    pub(super) fn condition(&mut self, node: &Node, key: &str) -> Option<Expr> {
        self.expr_at(node, key, Some(&Type::Bool))
    }

    /// A template of one of the kinds that the grammar has. One with no `{{…}}` is checked now.
    pub(super) fn template(&mut self, text: &Text, kind: KeyKind) -> Template {
        let file = (kind == KeyKind::TemplateFile).then(|| {
            let contents = self.loader.text(text.as_str(), text.span);
            contents.unwrap_or_else(|| Text::decoded(String::new(), "", text.span))
        });
        let nothing = Text::whole(text.span.file, "");
        let stopped = self.loader.tag_bytes.is_spent() || self.loader.has_given_up();
        let source = if stopped { &nothing } else { file.as_ref().unwrap_or(text) };
        let mut problems = Vec::new();
        let mut include =
            |name: &Spanned<String>, _: &mut Vec<Problem>| self.loader.text(&name.value, name.span);
        let template = Template::compile(source, &self.names, &mut include, &mut problems);
        self.loader.problems.append(&mut problems);
        self.loader.tag_bytes.spend(template.tag_bytes(), text.span, &mut self.loader.problems);
        let literal = template.literal().filter(|_| !stopped);
        if let Some((what, help)) = literal.and_then(|literal| literal_error(literal, kind)) {
            let message = format!("`{}` is not a valid {what}", text.value);
            self.report(Problem::new(Code::InvalidValue, text.span, message).help(help));
        }
        template
    }

    pub(super) fn template_at(
        &mut self,
        node: &Node,
        key: &str,
        kind: KeyKind,
    ) -> Option<Template> {
        Some(self.template(node.prop(key)?, kind))
    }

    /// The prompt of a role or an agent step, with what its `also` lines add.
    pub(super) fn prompt(&mut self, node: &Node) -> Option<Template> {
        let mut parts = Vec::new();
        for part in std::iter::once(node).chain(node.children_named("also")) {
            if part.kind() != "role" {
                let (file, text) = (part.prop("prompt"), part.prop("text"));
                self.check_exactly_one(part, &[("prompt", file), ("text", text)]);
            }
            let file = self.template_at(part, "prompt", KeyKind::TemplateFile);
            let text = self.template_at(part, "text", KeyKind::Template);
            parts.extend(file.or(text));
        }
        parts.into_iter().reduce(Template::followed_by)
    }

    pub(super) fn count(&mut self, node: &Node, key: &str, min: u32) -> Option<Count> {
        let text = node.prop(key)?;
        self.names.mention(Namespace::Value, text.as_str());
        let problem = match (text.value.parse::<u32>(), self.names.inputs.get(text.as_str())) {
            (Ok(number), _) if number >= min => return Some(Count::Fixed(number)),
            (_, Some(input)) if Type::Int.accepts(&input.ty) => {
                return Some(Count::Input(spanned(text)));
            }
            (_, Some(input)) => type_mismatch(text.span, "`int`", &input.ty),
            _ if self.loader.has_given_up() => return Some(Count::Fixed(1)),
            _ if is_identifier(text.as_str()) => {
                Problem::unknown_name("input", text.as_str(), text.span, self.names.inputs.keys())
            }
            _ => {
                let max = u32::MAX;
                let message = format!(
                    "`{key}` is a whole number from {min} to {max}, or the name of an input"
                );
                Problem::new(Code::InvalidValue, text.span, message)
            }
        };
        self.report(problem);
        Some(Count::Fixed(1))
    }

    pub(super) fn bound(&mut self, node: &Node) -> Option<Bound> {
        let per = self.expr_at(node, "per", None);
        Some(Bound { max: self.count(node, "max", 0)?, per })
    }

    pub(super) fn state_name(&mut self, name: &Text) -> Spanned<String> {
        let known = &self.names.state_names;
        if !known.contains(name.as_str()) && !self.loader.has_given_up() {
            self.report(Problem::unknown_name("state", name.as_str(), name.span, known));
        }
        spanned(name)
    }

    /// Whether `name` can be given to a new value.
    pub(super) fn check_value_name(&mut self, name: &Spanned<String>) -> bool {
        let problem = if !is_identifier(&name.value) {
            invalid_name(name, "value")
                .help("use letters, digits and `_`, and no word that expressions reserve")
        } else if self.names.declared(&name.value).is_some() {
            let message = format!("there is already a value `{}`", name.value);
            Problem::new(Code::Duplicate, name.span, message).help("choose another name")
        } else {
            return true;
        };
        self.report(problem);
        false
    }

    /// Reports unless exactly one of the alternatives is there.
    pub(super) fn check_exactly_one(
        &mut self,
        node: &Node,
        alternatives: &[(&str, Option<&Text>)],
    ) {
        let names = one_of(alternatives.iter().map(|(name, _)| name));
        let mut given = alternatives.iter().filter_map(|(_, text)| *text);
        if given.next().is_none() {
            self.report_missing(node, format!("`{}` needs {names}", node.kind()));
        } else if let Some(second) = given.next() {
            let message = format!("`{}` takes {names}, not both", node.kind());
            self.report(Problem::new(Code::Duplicate, second.span, message));
        }
    }

    pub(super) fn check_needs(&mut self, node: &Node, key: &str, needed: &str) {
        if let (Some(text), None) = (node.prop(key), node.prop(needed)) {
            let message = format!("`{key}` needs `{needed}` beside it");
            self.report(Problem::new(Code::MissingKey, text.span, message));
        }
    }
}

/// What a text fails to be, and the help for that.
fn literal_error(text: &str, kind: KeyKind) -> Option<(&'static str, String)> {
    let leaves_tree = || text.starts_with('/') || text.split('/').any(|part| part == "..");
    match kind {
        KeyKind::Glob => Some(("glob", Globs::error_in(text)?)),
        KeyKind::Path if text.is_empty() || leaves_tree() => {
            let help = "a path is relative to the root of the work tree, and stays inside it";
            Some(("path", help.into()))
        }
        KeyKind::Duration if humantime::parse_duration(text).is_err() => {
            Some(("duration", "a duration is like `90s`, `10m` or `1h 30m`".into()))
        }
        _ => None,
    }
}
