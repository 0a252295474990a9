//! What each edit does to the line that it names.

use super::anchor::Anchor;
use super::error;
use super::requirements::ProtectedDeclarations;
use crate::language::diagnostic::{Alternatives, Code, Problem};
use crate::language::spec::grammar;
use crate::language::syntax::{self, Node, Prop, Shape};
use crate::shared::suggest::one_of;

type EditResult = Result<(), Box<Problem>>;

/// Keys of which a step or a type has one, so that setting one takes the other away.
const EXCLUSIVE_KEYS: [[&str; 2]; 3] = [["prompt", "text"], ["template", "text"], ["schema", "is"]];

pub(super) fn apply_to_file(
    tree: &mut Node,
    edit: &Node,
    protected: &ProtectedDeclarations,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    let path = match Anchor::of(edit).map(|anchor| anchor.find(tree, &mut problems)) {
        Some(Ok(path)) => path,
        Some(Err(problem)) => return vec![*problem],
        None => return Vec::new(),
    };
    let old = tree.children[path[0]].clone();
    let refusal = match old.kind() {
        "require" => Some("only `waive NAME reason=…` drops a requirement"),
        "workflow" => Some("give the key in this file's own header"),
        _ => None,
    };
    if let Some(help) = refusal {
        let message = format!("a `{}` cannot be edited", old.kind());
        return vec![*error(Code::Misplaced, edit.span(), message, help)];
    }
    let result = apply_at(tree, &grammar::FILE, &path, edit, &mut problems);
    problems.extend(result.err().map(|problem| *problem));
    let new = tree.children_named(old.kind()).find(|node| node.arg_str() == old.arg_str());
    problems.extend(new.and_then(|new| protected.edited(&old, new, edit.span())));
    problems
}

fn apply_at(
    parent: &mut Node,
    shape: &'static Shape,
    path: &[usize],
    edit: &Node,
    problems: &mut Vec<Problem>,
) -> EditResult {
    let Some((&index, deeper)) = path.split_first() else {
        return change(parent, shape, edit, problems);
    };
    let kind = parent.children[index].kind();
    if !deeper.is_empty() || edit.kind() == "edit" {
        let Some((_, inner)) = shape.child(kind) else { return Ok(()) };
        return apply_at(&mut parent.children[index], inner, deeper, edit, problems);
    }
    if edit.kind() != "drop" {
        if shape.name == grammar::FILE.name {
            let message = format!("`{}` works inside a declaration", edit.kind());
            let help = "a declaration of the same name replaces an inherited one, and \
                        `state NAME before=STATE` puts a state before another";
            return Err(error(Code::Misplaced, edit.span(), message, help));
        }
        if edit.children.is_empty() {
            return Err(does_nothing(edit));
        }
        let group = group_of(shape, kind);
        let is_misplaced = |new: &&Node| group_of(shape, new.kind()) != group;
        if let Some(misplaced) = edit.children.iter().find(is_misplaced) {
            let message = format!("`{}` cannot stand beside `{kind}`", misplaced.kind());
            let help = "steps go beside steps, checks beside checks, and routes beside routes";
            return Err(error(Code::Misplaced, misplaced.span(), message, help));
        }
    }
    let range = match edit.kind() {
        "before" => index..index,
        "after" => index + 1..index + 1,
        _ => index..index + 1,
    };
    parent.children.splice(range, edit.children.iter().cloned());
    Ok(())
}

fn change(
    node: &mut Node,
    shape: &'static Shape,
    edit: &Node,
    problems: &mut Vec<Problem>,
) -> EditResult {
    if edit.props.is_empty() && edit.children.iter().all(|child| child.kind() == "where") {
        return Err(does_nothing(edit));
    }
    for key in edit.children_named("unset").flat_map(|unset| &unset.args) {
        if !node.has(key.as_str()) {
            let keys = node.props.iter().map(|prop| &prop.key.value);
            let message = format!("this `{}` has no `{}`", node.kind(), key.value);
            let problem = Problem::new(Code::BadAnchor, key.span, message);
            return Err(problem.suggest(Alternatives::new("line", key.as_str(), keys)).into());
        }
        node.props.retain(|prop| prop.key.value != key.value);
    }
    set_keys(node, shape, edit, problems);
    for inner in &edit.children {
        let result = match (inner.kind(), Anchor::of(inner)) {
            ("append" | "prepend", _) => add(node, shape, inner),
            ("where" | "unset", _) | (_, None) => Ok(()),
            (_, Some(anchor)) => anchor
                .find(node, problems)
                .and_then(|path| apply_at(node, shape, &path, inner, problems)),
        };
        problems.extend(result.err().map(|problem| *problem));
    }
    Ok(())
}

fn set_keys(node: &mut Node, shape: &'static Shape, edit: &Node, problems: &mut Vec<Problem>) {
    let exclusive =
        EXCLUSIVE_KEYS.iter().filter(|pair| !shape.open && pair.iter().any(|key| edit.has(key)));
    let displaced: Vec<&str> = exclusive.flatten().copied().collect();
    node.props.retain(|old| !edit.has(&old.key.value) && !displaced.contains(&&*old.key.value));
    node.props.extend(edit.props.iter().cloned());
    let is_late = |prop: &&Prop| {
        super::is_fork_key(prop) || (shape.name, &*prop.key.value) == ("role", "like")
    };
    if let Some(fork_key) = edit.props.iter().filter(|_| !shape.open).find(is_late) {
        let message = format!("`{}` belongs on a declaration of the fork", fork_key.key.value);
        problems.push(Problem::new(Code::Misplaced, fork_key.key.span, message));
    }
    // The keys could not be held against the grammar until it was known whose they are.
    let children = std::mem::take(&mut node.children);
    let mut found = Vec::new();
    syntax::conform(node, shape, &mut found);
    node.children = children;
    for problem in found {
        let is_missing = problem.code == Code::MissingKey;
        problems.push(if is_missing { Problem { span: edit.span(), ..problem } } else { problem });
    }
}

fn add(node: &mut Node, shape: &'static Shape, edit: &Node) -> EditResult {
    let mut added = edit.children.clone();
    let prompt: Vec<Prop> = edit.props_without_doc().cloned().collect();
    if !prompt.is_empty() {
        if group_of(shape, "also").is_none() {
            let message = format!("`{}` has no prompt to add to", node.kind());
            let help = "edit a `role`, or an `agent` step";
            return Err(error(Code::Misplaced, edit.span(), message, help));
        }
        added.push(Node { props: prompt, ..Node::new("also", edit.name.span) });
    }
    if added.is_empty() && edit.args.is_empty() {
        return Err(does_nothing(edit));
    }
    if let Some(value) = edit.arg().filter(|_| shape.args.max <= 1) {
        let message = format!("`{}` has no list of values to add to", node.kind());
        let help = "to add to a prompt, write `append text=…` or `append prompt=FILE`";
        return Err(error(Code::Misplaced, value.span, message, help));
    }
    if let Some(misplaced) = added.iter().find(|new| group_of(shape, new.kind()).is_none()) {
        let message = format!("`{}` does not belong in `{}`", misplaced.kind(), node.kind());
        let parents = grammar::FILE.children().chain(grammar::STEPS);
        let parents = parents.filter(|parent| group_of(parent, misplaced.kind()).is_some());
        let help = format!("edit a {}", one_of(parents.map(|parent| parent.name)));
        return Err(error(Code::Misplaced, misplaced.span(), message, help));
    }
    let has_pattern = node.kind() == "state" && node.has("like") && edit.kind() == "append";
    if let Some(step) = added.iter().find(|new| has_pattern && new.kind() != "on") {
        let message =
            "this step would not come last, since the state's pattern follows its own steps";
        let help = "`prepend` it, put it in a state of its own with `after=`, or edit the pattern";
        return Err(error(Code::Misplaced, step.span(), message.into(), help));
    }
    node.args.extend(edit.args.iter().cloned());
    let at = if edit.kind() == "append" { node.children.len() } else { 0 };
    node.children.splice(at..at, added);
    node.children.sort_by_key(|child| group_of(shape, child.kind()));
    Ok(())
}

fn group_of(shape: &Shape, kind: &str) -> Option<usize> {
    shape.groups.iter().position(|group| group.shapes.iter().any(|inner| inner.name == kind))
}

fn does_nothing(edit: &Node) -> Box<Problem> {
    let message = format!("this `{}` changes nothing", edit.kind());
    error(Code::MissingKey, edit.span(), message, "say what it puts in, or remove it")
}
