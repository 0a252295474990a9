//! Finds where two imported overlays want different things of the same line, so that the order of
//! the imports would decide in silence.

use super::anchor::{Anchor, NodePath};
use super::{declare_the_same, is_edit};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::syntax::Node;

/// What an overlay does to one line of the base.
struct Change<'n> {
    line: NodePath,
    kind: ChangeKind<'n>,
    span: Span,
}

#[derive(PartialEq)]
enum ChangeKind<'n> {
    /// Drops or replaces it.
    Removes,
    /// Gives a key this value, or none.
    Sets(&'n str, Option<&'n str>),
    /// Puts something in it or beside it.
    Adds,
}

/// The fork's own file settles a clash over a key or a declaration by giving that itself.
pub(super) fn find(base: &Node, fork: &Node) -> Vec<Problem> {
    let is_own = |span: Span| span.file == fork.name.span.file;
    if fork.children.iter().all(|node| is_own(node.name.span)) {
        return Vec::new();
    }
    let (mut changes, mut declared) = (Vec::new(), Vec::new());
    for node in fork.children.iter().filter(|node| !matches!(node.kind(), "workflow" | "waive")) {
        if is_edit(node) {
            collect(base, &[], node, &mut changes);
            continue;
        }
        declared.push(node);
        let replaced = base.children.iter().position(|old| declare_the_same(old, node));
        let removal =
            |index| Change { line: vec![index], kind: ChangeKind::Removes, span: node.span() };
        changes.extend(replaced.map(removal));
    }
    let (own, imported): (Vec<_>, Vec<_>) = changes.iter().partition(|it| is_own(it.span));
    let open = imported.into_iter().filter(|theirs| !own.iter().any(|ours| ours.settles(theirs)));
    let open: Vec<&Change<'_>> = open.collect();
    let in_edits = pairs(&open).filter(|(a, b)| a.conflicts_with(b) || b.conflicts_with(a));

    let (own, imported): (Vec<&Node>, Vec<&Node>) =
        declared.iter().partition(|it| is_own(it.name.span));
    let open =
        imported.into_iter().filter(|theirs| !own.iter().any(|it| declare_the_same(it, theirs)));
    let open: Vec<&Node> = open.take(super::MAX_EDITS).collect();
    let in_names = pairs(&open).filter(|(a, b)| declare_the_same(a, b));

    let spans =
        in_edits.map(|(a, b)| (a.span, b.span)).chain(in_names.map(|(a, b)| (a.span(), b.span())));
    spans.filter(|(a, b)| a.file != b.file).take(MAX_PROBLEMS).map(problem).collect()
}

fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    items.iter().enumerate().flat_map(|(index, b)| items[..index].iter().map(|a| (*a, *b)))
}

/// An edit of a line that the base lacks is of the overlay's own, or is reported when it is applied.
fn collect<'n>(scope: &Node, at: &[usize], edit: &'n Node, changes: &mut Vec<Change<'n>>) {
    let Some(Ok(path)) = Anchor::of(edit).map(|anchor| anchor.find_exactly(scope)) else { return };
    let line = [at, &path].concat();
    let mut note = |kind, span| changes.push(Change { line: line.clone(), kind, span });
    let removes = matches!(edit.kind(), "drop" | "replace");
    note(if removes { ChangeKind::Removes } else { ChangeKind::Adds }, edit.span());
    if edit.kind() != "edit" {
        return;
    }
    for prop in edit.props_without_doc() {
        note(ChangeKind::Sets(&prop.key.value, Some(prop.value.as_str())), prop.value.span);
    }
    for key in edit.children_named("unset").flat_map(|unset| &unset.args) {
        note(ChangeKind::Sets(key.as_str(), None), key.span);
    }
    let target = path.iter().fold(scope, |node, index| &node.children[*index]);
    for inner in edit.children.iter().filter(|inner| is_edit(inner)) {
        collect(target, &line, inner, changes);
    }
}

impl Change<'_> {
    fn conflicts_with(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (ChangeKind::Removes, kind) => {
                other.line.starts_with(&self.line) && !matches!(kind, ChangeKind::Sets(..))
            }
            (ChangeKind::Sets(key, value), ChangeKind::Sets(other_key, other_value)) => {
                self.line == other.line && key == other_key && value != other_value
            }
            _ => false,
        }
    }

    fn settles(&self, other: &Self) -> bool {
        self.line == other.line
            && match (&self.kind, &other.kind) {
                (ChangeKind::Sets(key, _), ChangeKind::Sets(other_key, _)) => key == other_key,
                (ours, theirs) => {
                    self.line.len() == 1 && ours == theirs && *ours == ChangeKind::Removes
                }
            }
    }
}

fn problem((first, second): (Span, Span)) -> Problem {
    Problem::new(Code::Duplicate, second, "two overlays clash over the same line")
        .label("this overlay says one thing")
        .related(first, "and this one another")
        .help(
            "give the key or the declaration in the fork that imports them, or change one overlay",
        )
}
