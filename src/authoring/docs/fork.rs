//! What a fork's page says of its base.

use super::markdown::{Document, code, prose};
use crate::authoring::compare::{Difference, Strictness, compare};
use crate::language::check::Checked;

#[derive(Default)]
pub(super) struct Fork {
    /// How it stands to its base, in words.
    base: Option<String>,
    workflow: String,
    differences: Vec<Difference>,
}

impl Fork {
    pub fn of(workflow: &Checked, copied_from: Option<&Checked>) -> Self {
        let (base, relation) = match (copied_from, workflow.base()) {
            (Some(origin), _) => (origin.clone(), "is a copy of"),
            (None, Some(base)) => (base, "extends"),
            (None, None) => return Self::default(),
        };
        Self {
            differences: compare(&base, workflow),
            base: Some(format!("{relation} {}", code(&base.name.value))),
            workflow: workflow.name.value.clone(),
        }
    }

    pub fn changes(&self, kind: &str, name: &str) -> bool {
        let mut own = self.differences.iter().filter(|it| it.workflow == self.workflow);
        own.any(|it| it.kind == kind && it.name == name)
    }

    /// The name, with a mark if the fork adds or changes what it names.
    pub fn name(&self, kind: &str, name: &str) -> String {
        code(name) + if self.changes(kind, name) { " **(fork)**" } else { "" }
    }

    pub fn describe(&self, page: &mut Document) {
        let Some(base) = &self.base else { return };
        page.add("## What differs from the base");
        if self.differences.is_empty() {
            return page.add(format!("This fork {base}, and changes nothing in it."));
        }
        page.add(format!(
            "This fork {base}. What it adds or changes is marked **(fork)** below, and has a thick border in the diagrams."
        ));
        page.list(self.differences.iter().map(|difference| {
            let weight = match difference.weight {
                Strictness::Weaker => "**Weaker:** ",
                Strictness::Stricter => "**Stricter:** ",
                Strictness::Other => "",
            };
            format!("{weight}{}", prose(&difference.text))
        }));
    }
}
