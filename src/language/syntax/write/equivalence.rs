//! Whether two trees say the same. YAML gathers children by group, so only the order within a
//! group counts, and it does not matter how arguments or keys are spread over repeated nodes.

use std::collections::BTreeMap;

use crate::language::diagnostic::Span;
use crate::language::syntax::{Layout, Node, Shape};

struct Canonical<'a> {
    span: Span,
    kind: &'a str,
    args: Vec<&'a str>,
    props: BTreeMap<&'a str, &'a str>,
    children: Vec<Canonical<'a>>,
}

/// The first node of `before` that `after` does not have.
pub(crate) fn first_difference(before: &Node, after: &Node, root: &'static Shape) -> Option<Span> {
    differ(&canonical(before, root), &canonical(after, root))
}

fn differ(a: &Canonical, b: &Canonical) -> Option<Span> {
    if (a.kind, &a.args, &a.props) != (b.kind, &b.args, &b.props) {
        return Some(a.span);
    }
    let inside = a.children.iter().zip(&b.children).find_map(|(a, b)| differ(a, b));
    let extra = a.children.get(b.children.len()).unwrap_or(a).span;
    inside.or((a.children.len() != b.children.len()).then_some(extra))
}

fn canonical<'a>(node: &'a Node, shape: &'static Shape) -> Canonical<'a> {
    let mut groups: BTreeMap<&str, Vec<Canonical>> = BTreeMap::new();
    for child in &node.children {
        let Some((group, shape)) = shape.child(child.kind()) else { continue };
        let (members, child) = (groups.entry(group.key).or_default(), canonical(child, shape));
        match (group.layout, members.last_mut()) {
            (Layout::Arguments, _) if child.props.is_empty() && !child.args.is_empty() => {
                members.extend(child.args.iter().map(|arg| Canonical {
                    args: vec![arg],
                    props: BTreeMap::new(),
                    children: Vec::new(),
                    ..child
                }));
            }
            (Layout::Body, Some(first)) if shape.open => first.props.extend(child.props),
            _ => members.push(child),
        }
    }
    Canonical {
        span: node.span(),
        kind: node.kind(),
        args: node.args.iter().map(|arg| arg.as_str()).collect(),
        props: node.props.iter().map(|it| (it.key.value.as_str(), it.value.as_str())).collect(),
        children: groups.into_values().flatten().collect(),
    }
}
