//! Merges a fork into the tree of its base. What comes out is the tree of an ordinary workflow,
//! whose spans still lie in the files that each part was written in.

mod anchor;
mod clash;
mod edit;
mod placement;
mod requirement_dependencies;
mod requirements;

use super::loader::Loader;
use super::{Waiver, Workflow, expand, grammar};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::syntax::{Node, Prop};

/// Each edit searches the whole tree.
const MAX_EDITS: usize = 1000;

/// Declarations go first, then the edits in their order, then the states that name a place.
/// The fork's own lines follow those that it imports, and so have the last word.
pub(super) fn merge(loader: &mut Loader<'_>, base: &Workflow, fork: &Node) -> (Node, Vec<Waiver>) {
    let mut tree = Node { name: fork.name.clone(), ..Node::clone(&base.written) };
    if let Some(extra) = edits_in(fork).get(MAX_EDITS) {
        let message = format!("this fork has more than {MAX_EDITS} edits");
        loader.problems.push(Problem::new(Code::Limit, extra.span(), message));
        return (tree, Vec::new());
    }
    let clashes = clash::find(&tree, fork);
    if !clashes.is_empty() {
        loader.problems.extend(clashes);
        return (tree, Vec::new());
    }
    let waivers = requirements::waive(&mut tree, base, fork, &mut loader.problems);
    let protected = requirements::ProtectedDeclarations::new(base, &waivers);
    let mut lines: Vec<&Node> = fork.children.iter().collect();
    lines.sort_by_key(|node| node.name.span.file == fork.name.span.file);

    for node in lines.iter().filter(|node| !is_edit(node) && node.kind() != "waive") {
        match declare(loader, &mut tree, node) {
            Ok(Some(old)) => loader.problems.extend(protected.replaced(&old, node.span())),
            Ok(None) => {}
            Err(problem) => loader.problems.push(*problem),
        }
    }
    for node in lines.iter().filter(|node| is_edit(node)) {
        loader.problems.extend(edit::apply_to_file(&mut tree, node, &protected));
    }
    let is_placed = |node: &Node| node.kind() == "state" && node.props.iter().any(is_fork_key);
    for (index, state) in lines.iter().enumerate().filter(|(_, node)| is_placed(node)) {
        let is_replaced = lines[index + 1..].iter().any(|later| declare_the_same(later, state));
        if !is_replaced && let Err(problem) = placement::place(loader, &mut tree, state) {
            loader.problems.push(*problem);
        }
    }
    (tree, waivers)
}

fn is_edit(node: &Node) -> bool {
    grammar::EDITS.iter().any(|shape| shape.name == node.kind())
}

fn edits_in(parent: &Node) -> Vec<&Node> {
    let own = parent.children.iter().filter(|node| is_edit(node));
    own.flat_map(|node| std::iter::once(node).chain(edits_in(node))).collect()
}

pub(super) fn refuse_fork_syntax(document: &Node, problems: &mut Vec<Problem>) {
    for node in &document.children {
        let is_fork_node = is_edit(node) || node.kind() == "waive";
        let keys = node.props.iter().filter(|prop| is_fork_key(prop)).map(|prop| &prop.key);
        if let Some(word) = is_fork_node.then_some(&node.name).into_iter().chain(keys).next() {
            let message = format!("`{}` belongs in a fork", word.value);
            let help = "name the workflow that this one changes with `extends`, in the header";
            problems.push(Problem::new(Code::Misplaced, word.span, message).help(help));
        }
    }
}

fn is_fork_key(prop: &Prop) -> bool {
    matches!(prop.key.value.as_str(), "extends" | "before" | "after")
}

/// Gives back the declaration that this one replaces.
fn declare(
    loader: &mut Loader<'_>,
    tree: &mut Node,
    written: &Node,
) -> Result<Option<Node>, Box<Problem>> {
    let mut node = written.clone();
    node.props.retain(|prop| !is_fork_key(prop));
    if let Some(like) = written.prop("like").filter(|_| written.kind() == "role") {
        let original = anchor::find_declaration(tree, "role", like.as_str(), like.span)?;
        expand::copy_role(loader, &tree.children[original], &mut node);
    }
    // One of the same file is left, for lowering to report as declared twice.
    let is_inherited = |old: &Node| old.name.span.file != written.name.span.file;
    let same =
        tree.children.iter_mut().find(|old| declare_the_same(old, written) && is_inherited(old));
    let Some(old) = same else {
        tree.children.push(node);
        return Ok(None);
    };
    match written.kind() {
        "workflow" => node.inherit_keys(old.props.iter()),
        "state" | "var" => node.inherit_keys(old.props.iter().filter(|it| it.key.value == "group")),
        _ => {}
    }
    Ok(Some(std::mem::replace(old, node)))
}

fn declare_the_same(a: &Node, b: &Node) -> bool {
    namespace(a) == namespace(b) && (a.arg_str() == b.arg_str() || a.kind() == "workflow")
}

fn namespace(node: &Node) -> &str {
    match node.kind() {
        "input" | "var" | "let" => "value",
        "enum" => "type",
        kind => kind,
    }
}

fn error(code: Code, span: Span, message: String, help: impl Into<String>) -> Box<Problem> {
    Problem::new(code, span, message).help(help).into()
}
