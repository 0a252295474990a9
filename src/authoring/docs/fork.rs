//! What a fork's page says of its bases.

use super::groups::groups;
use super::markdown::{Document, MAX_NAME, brief, code, join, prose, text};
use super::{doc_of, shorten};
use crate::authoring::compare::{Difference, Strictness, compare};
use crate::language::bundled;
use crate::language::check::Checked;
use crate::language::spec::{State, Step, StepKind, Workflow};
use crate::shared::markdown::fenced;
use crate::shared::text::plain;

/// How many differences the opening of a page lists, and how long each may be there.
const MAX_LISTED: usize = 5;
const MAX_LENGTH: usize = 160;
const MAX_DOC: usize = 80;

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

    pub fn differs(&self) -> bool {
        self.0.iter().any(|layer| !layer.differences.is_empty())
    }

    /// What follows the name of something that a fork adds or changes.
    pub fn mark(&self, kind: &str, name: &str) -> &'static str {
        if self.changes(kind, name) { " **(fork)**" } else { "" }
    }

    pub fn name(&self, kind: &str, name: &str) -> String {
        code(name) + self.mark(kind, name)
    }

    /// The differences that matter most, whichever of the forks made them.
    pub fn summarize(&self, page: &mut Document, workflow: &Workflow) {
        if self.0.is_empty() {
            return;
        }
        page.add("## What differs from the base");
        let chain =
            join(self.0.iter().map(|it| format!("{} {}", it.relation, it.base)), ", which ");
        let mut all: Vec<(&Layer, &Difference)> = Vec::new();
        for layer in &self.0 {
            all.extend(layer.differences.iter().map(|difference| (layer, difference)));
        }
        if all.is_empty() {
            return page.add(format!("This fork {chain}, and changes nothing in it."));
        }
        // A new role says more about a fork than the inputs and routes that come with it.
        all.sort_by_key(|(_, difference)| (difference.weight, difference.kind != "role"));
        let weaker = all.iter().filter(|(_, it)| it.weight == Strictness::Weaker).count();
        let count = match (all.len(), weaker) {
            (1, 0) => "1 difference, which does not weaken it".to_owned(),
            (1, _) => "1 difference, which may weaken it".to_owned(),
            (all, 0) => format!("{all} differences, none of which weakens it"),
            (all, weaker) => format!("{all} differences, of which {weaker} may weaken it"),
        };
        page.add(format!("This fork {chain}. It has {count}. What differs is marked **(fork)**."));
        let listed = all.iter().take(MAX_LISTED);
        let items = listed.map(|(layer, it)| {
            layer.lead(it) + &brief(&it.text, MAX_LENGTH) + &bearing(workflow, it)
        });
        let rest = all.len().checked_sub(MAX_LISTED).filter(|rest| *rest > 0);
        let rest =
            rest.map(|rest| format!("See [All differences](#all-differences) for {rest} more."));
        page.list(items.chain(rest));
    }

    /// Every difference in full, unless the opening has said it all.
    pub fn describe(&self, page: &mut Document) {
        let is_short =
            |it: &Difference| it.detail.is_empty() && it.text.chars().count() <= MAX_LENGTH;
        let is_said = matches!(self.0.as_slice(), [Layer { differences, .. }]
            if differences.len() <= MAX_LISTED && differences.iter().all(is_short));
        if is_said || !self.differs() {
            return;
        }
        page.add("## All differences");
        self.0[0].list(page);
        for (fork, layer) in
            self.0.iter().zip(&self.0[1..]).filter(|(_, it)| !it.differences.is_empty())
        {
            page.add(format!("From {} it inherits these changes to {}:", fork.base, layer.base));
            layer.list(page);
        }
    }
}

/// The stage that a difference is in, and for a role also what it is for.
fn bearing(
    workflow: &Workflow,
    Difference { kind, name, workflow: owner, .. }: &Difference,
) -> String {
    let is_concerned = |state: &&State| match *kind {
        "state" => state.name.value == *name,
        "role" => roles_in(state).any(|role| role == name),
        _ => false,
    };
    if *owner != workflow.name.value {
        return String::new();
    }
    let groups = groups(workflow);
    let mut stages = groups.iter().filter(|(_, states)| states.iter().any(is_concerned));
    let stage = stages.next().filter(|_| groups.len() > 1 && stages.next().is_none());
    let stage = stage.map(|(name, _)| format!(" (stage **{}**)", text(&shorten(name, MAX_NAME))));
    let doc = Some(doc_of(workflow, "role", name)).filter(|doc| *kind == "role" && !doc.is_empty());
    doc.map(|doc| format!(" {}", brief(&doc, MAX_DOC))).into_iter().chain(stage).collect()
}

pub(super) fn roles_in(state: &State) -> impl Iterator<Item = &String> {
    state.steps.iter().flat_map(Step::with_inner).flat_map(|step| match &step.kind {
        StepKind::Agent(agent) => agent.roles.as_slice(),
        _ => &[],
    })
}

impl Layer {
    /// What stands before a difference: its weight, and the called workflow that it is in.
    fn lead(&self, Difference { weight, workflow, .. }: &Difference) -> String {
        let weight = match weight {
            Strictness::Weaker => "**Weaker:** ",
            Strictness::Stricter => "**Stricter:** ",
            Strictness::Other => "",
        };
        let callee = (*workflow != self.workflow).then(|| format!("({}) ", code(workflow)));
        format!("{weight}{}", callee.unwrap_or_default())
    }

    fn list(&self, page: &mut Document) {
        page.list(self.differences.iter().map(|difference| {
            let mut item = self.lead(difference) + &prose(&difference.text);
            if !difference.detail.is_empty() {
                let detail = fenced(&plain(&difference.detail), "diff");
                item.extend(detail.lines().flat_map(|line| ["\n  ", line]));
            }
            item
        }));
    }
}
