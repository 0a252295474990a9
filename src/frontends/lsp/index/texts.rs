//! The names in expressions and templates that the loader does not report.

use std::sync::LazyLock;

use regex::Regex;

use super::{Index, MAIN, Namespace};
use crate::language::diagnostic::{FileId, Span, Text};
use crate::language::expr::{Expr, NameKind, Scope, Signature, Template, Type};
use crate::language::spec::{Mentions, Workflow};
use crate::language::syntax::{KeyKind, Language, Node, Shape};

/// As in `last.step == 'agent/author'`.
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"['"]agent/([^'"\n]+)['"]"#).expect("the pattern is valid"));

impl Index {
    /// Finds the labels in a line's texts, and if `compiles`, the values too.
    pub(super) fn texts(&mut self, node: &Node, shape: &Shape, unit: FileId, compiles: bool) {
        let args = node.args.iter().filter(|_| node.kind() != "sh").map(|text| (text, None));
        let keys = node.props_without_doc().map(|it| (&it.value, shape.key_kind(&it.key.value)));
        for (text, kind) in args.chain(keys) {
            let is_expression = matches!(kind, Some(KeyKind::Expr(_)));
            if !is_expression && !text.value.contains("{{") {
                continue;
            }
            self.labels(unit, text);
            match (compiles, is_expression) {
                (true, true) => self.expression(unit, text),
                (true, false) => self.listen(unit, |scope| {
                    Template::compile(text, scope, &mut |_, _| None, &mut Vec::new());
                }),
                (false, _) => {}
            }
        }
    }

    pub(super) fn labels_in_prompts(&mut self) {
        let files = self.sources.iter().enumerate();
        let prompts =
            files.filter(|(_, it)| Language::of(&it.name).is_none() && it.text.contains("{{"));
        for text in Vec::from_iter(prompts.map(|(id, it)| Text::whole(FileId(id), &*it.text))) {
            self.labels(MAIN, &text);
        }
    }

    pub(super) fn expression(&mut self, unit: FileId, text: &Text) {
        self.listen(unit, |scope| _ = Expr::compile(text, None, scope, &mut Vec::new()));
    }

    fn labels(&mut self, unit: FileId, text: &Text) {
        for role in LABEL.captures_iter(text.as_str()).filter_map(|it| it.get(1)) {
            self.add_wherever(unit, Namespace::Role, text, role.as_str());
        }
    }

    fn listen(&mut self, unit: FileId, compile: impl FnOnce(&dyn Scope)) {
        let Some(workflow) = self.workflows.get(&unit).cloned() else { return };
        let scope = Listening(&workflow, Mentions::default());
        compile(&scope);
        self.add_mentions(unit, &scope.1);
    }
}

/// A workflow's names, which keeps those that are read.
struct Listening<'a>(&'a Workflow, Mentions);

impl Scope for Listening<'_> {
    fn value(&self, name: &str) -> Option<Type> {
        self.0.value(name)
    }

    fn table(&self, name: &str) -> Option<Signature> {
        self.0.table(name)
    }

    fn named_type(&self, name: &str) -> Option<Type> {
        self.0.named_type(name)
    }

    fn value_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn table_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn type_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn note(&self, kind: NameKind, name: &str, at: Span, ty: &Type) {
        self.1.note(kind, name, at, ty);
    }
}
