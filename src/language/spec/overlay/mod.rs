//! Merges a fork into the tree of its base. What comes out is the tree of an ordinary workflow,
//! whose spans still lie in the files that each part was written in.

mod anchor;
mod edit;
mod placement;
mod requirement_dependencies;
mod requirements;

use super::{Waiver, Workflow, grammar};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::syntax::{Node, Prop};

/// Each edit searches the whole tree.
const MAX_EDITS: usize = 1000;

/// Declarations go first, then the edits in their order, then the states that name a place.
pub(super) fn merge(
    base: &Workflow,
    fork: &Node,
    problems: &mut Vec<Problem>,
) -> (Node, Vec<Waiver>) {
    let mut tree = Node { name: fork.name.clone(), ..Node::clone(&base.tree) };
    if let Some(extra) = edits_in(fork).get(MAX_EDITS) {
        let message = format!("this fork has more than {MAX_EDITS} edits");
        problems.push(Problem::new(Code::Limit, extra.span(), message));
        return (tree, Vec::new());
    }
    let waivers = requirements::waive(&mut tree, base, fork, problems);
    let protected = requirements::ProtectedDeclarations::new(base, &waivers);

    for node in fork.children.iter().filter(|node| !is_edit(node) && node.kind() != "waive") {
        match declare(&mut tree, node) {
            Ok(Some(old)) => problems.extend(protected.replaced(&old, node.span())),
            Ok(None) => {}
            Err(problem) => problems.push(*problem),
        }
    }
    for node in fork.children.iter().filter(|node| is_edit(node)) {
        problems.extend(edit::apply_to_file(&mut tree, node, &protected));
    }
    for state in fork.children_named("state") {
        problems.extend(placement::place(&mut tree, state).err().map(|problem| *problem));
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
    matches!(prop.key.value.as_str(), "extends" | "like" | "before" | "after")
}

/// Gives back the inherited declaration that this one replaces.
fn declare(tree: &mut Node, written: &Node) -> Result<Option<Node>, Box<Problem>> {
    let mut node = written.clone();
    node.props.retain(|prop| !is_fork_key(prop));
    if let Some(like) = written.prop("like") {
        let template = anchor::find_declaration(tree, "role", like.as_str(), like.span)?;
        let template = &tree.children[template];
        inherit_keys(&mut node, template.props_without_doc());
        node.children.splice(0..0, template.children.iter().cloned());
    }
    // One of the fork's own is left, for lowering to report as declared twice.
    let is_inherited = |old: &Node| old.name.span.file != written.name.span.file;
    let same = tree.children.iter_mut().find(|old| {
        namespace(old) == namespace(written)
            && (old.arg_str() == written.arg_str() || written.kind() == "workflow")
            && is_inherited(old)
    });
    let Some(old) = same else {
        tree.children.push(node);
        return Ok(None);
    };
    if written.kind() == "workflow" {
        inherit_keys(&mut node, old.props.iter());
    }
    Ok(Some(std::mem::replace(old, node)))
}

fn inherit_keys<'a>(node: &mut Node, props: impl Iterator<Item = &'a Prop>) {
    let absent: Vec<Prop> = props.filter(|prop| !node.has(&prop.key.value)).cloned().collect();
    node.props.extend(absent);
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
