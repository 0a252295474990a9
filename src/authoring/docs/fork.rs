//! What a fork's page says of its bases.

use super::markdown::{Document, code, join, prose};
use crate::authoring::compare::{Difference, Strictness, compare};
use crate::language::bundled;
use crate::language::check::Checked;
use crate::shared::markdown::fenced;
use crate::shared::text::plain;

/// The workflow itself, then each base that is a fork too.
#[derive(Default)]
pub(super) struct Fork(Vec<Layer>);

struct Layer {
    workflow: String,
    relation: &'static str,
    /// What the page calls its base.
    base: String,
    differences: Vec<Difference>,
}

impl Fork {
    pub fn of(workflow: &Checked, copied_from: Option<&Checked>) -> Self {
        let extended = |fork: &Checked| Some((fork.base()?, "extends"));
        let first =
            copied_from.map(|origin| (origin.clone(), "is a copy of")).or(extended(workflow));
        let (mut layers, mut fork) = (Vec::new(), workflow.clone());
        for (base, relation) in std::iter::successors(first, |(base, _)| extended(base)) {
            let kind = if base.file.starts_with(bundled::PREFIX) { "the bundled " } else { "" };
            layers.push(Layer {
                workflow: fork.name.value.clone(),
                relation,
                base: format!("{kind}{}", code(&base.name.value)),
                differences: compare(&base, &fork),
            });
            fork = base;
        }
        Self(layers)
    }

    pub fn changes(&self, kind: &str, name: &str) -> bool {
        self.0.iter().any(|layer| {
            let mut own = layer.differences.iter().filter(|it| it.workflow == layer.workflow);
            own.any(|it| {
                it.kind == kind && (it.name == name || it.others.iter().any(|it| it == name))
            })
        })
    }

    /// What follows the name of something that a fork adds or changes.
    pub fn mark(&self, kind: &str, name: &str) -> &'static str {
        if self.changes(kind, name) { " **(fork)**" } else { "" }
    }

    pub fn name(&self, kind: &str, name: &str) -> String {
        code(name) + self.mark(kind, name)
    }

    pub fn describe(&self, page: &mut Document) {
        let Some((own, inherited)) = self.0.split_first() else { return };
        page.add("## What differs from the base");
        let chain =
            join(self.0.iter().map(|it| format!("{} {}", it.relation, it.base)), ", which ");
        if self.0.iter().all(|layer| layer.differences.is_empty()) {
            return page.add(format!("This fork {chain}, and changes nothing in it."));
        }
        let who = if inherited.is_empty() { "it" } else { "any of these forks" };
        page.add(format!(
            "This fork {chain}. What {who} adds or changes is marked **(fork)** below, and has a thick border in the diagrams."
        ));
        own.list(page);
        for (fork, layer) in
            self.0.iter().zip(inherited).filter(|(_, it)| !it.differences.is_empty())
        {
            page.add(format!("From {} it inherits these changes to {}:", fork.base, layer.base));
            layer.list(page);
        }
    }
}

impl Layer {
    fn list(&self, page: &mut Document) {
        page.list(self.differences.iter().map(
            |Difference { weight, workflow, text, detail, .. }| {
                let weight = match weight {
                    Strictness::Weaker => "**Weaker:** ",
                    Strictness::Stricter => "**Stricter:** ",
                    Strictness::Other => "",
                };
                let callee = (*workflow != self.workflow).then(|| format!("({}) ", code(workflow)));
                let mut item = format!("{weight}{}{}", callee.unwrap_or_default(), prose(text));
                if !detail.is_empty() {
                    item.extend(
                        fenced(&plain(detail), "diff").lines().flat_map(|line| ["\n  ", line]),
                    );
                }
                item
            },
        ));
    }
}
