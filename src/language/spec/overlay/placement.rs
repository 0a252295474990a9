//! Redirects routes for `state NAME before=STATE` and `after=STATE[:OUTCOME]`.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::anchor::find_declaration;
use super::error;
use crate::language::diagnostic::{Alternatives, Code, Problem, Span, Spanned, Text};
use crate::language::spec::DONE;
use crate::language::spec::expand::{Expander, add_routes};
use crate::language::spec::loader::Loader;
use crate::language::syntax::{Node, Prop};

/// The routes by which the new state goes on.
type OutgoingRoutes = Result<Vec<Node>, Box<Problem>>;

pub(super) fn place(
    loader: &mut Loader<'_>,
    tree: &mut Node,
    state: &Node,
) -> Result<(), Box<Problem>> {
    let Some(new) = state.arg() else { return Ok(()) };
    let (outgoing, anchor) = match (state.prop("before"), state.prop("after")) {
        (None, None) => return Ok(()),
        (Some(target), None) => (before(tree, new, target)?, target.as_str()),
        (None, Some(source)) => (after(loader, tree, new, source)?, source.as_str()),
        (Some(_), Some(second)) => {
            let message = "`state` takes `before` or `after`, not both".into();
            return Err(error(Code::Duplicate, second.span, message, "keep one of them"));
        }
    };
    let index = find_declaration(tree, "state", new.as_str(), new.span)?;
    let neighbour = anchor.split(':').next().unwrap_or(anchor);
    let neighbour = &tree.children[find_declaration(tree, "state", neighbour, new.span)?];
    let group = neighbour.props.iter().find(|prop| prop.key.value == "group").cloned();
    // A group that starts at the neighbour now starts here, which lowering learns from `before`.
    let before = state.props.iter().filter(|prop| prop.key.value == "before");
    tree.children[index].inherit_keys(group.iter().chain(before));
    let is_unhandled =
        leaves_done_unhandled(&Expander::new(tree).state(loader, &tree.children[index]));
    if let Some(source) = state.prop("after").filter(|_| outgoing.len() > 1) {
        check_choice_survives(&outgoing, is_unhandled, new, source)?;
    }
    if is_unhandled {
        tree.children[index].children.extend(outgoing);
    }
    Ok(())
}

/// A choice among several routes moves behind the new state, and must mean the same there.
fn check_choice_survives(
    routes: &[Node],
    is_unhandled: bool,
    new: &Text,
    source: &Text,
) -> Result<(), Box<Problem>> {
    static LAST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^|[^\w.'"])last\s*[.\[]"#).expect("the pattern is valid"));
    let lines = routes.iter().flat_map(|route| std::iter::once(route).chain(&route.children));
    let mut keys = lines.flat_map(Node::props_without_doc);
    let (new, count) = (new.as_str(), routes.len());
    let loss = if !is_unhandled {
        format!("`{new}` goes its own way, so their conditions, bounds and `set` steps are lost")
    } else if keys.any(|prop| LAST.is_match(prop.value.as_str())) {
        format!("they read `last`, which would then be a step of `{new}`")
    } else {
        return Ok(());
    };
    let message = format!("`{}` has {count} routes, and {loss}", source.value);
    let help = "in place of `after`, use `before=STATE`, or edit the `goto` of the routes that \
                should lead to the new state";
    Err(error(Code::BadAnchor, source.span, message, help))
}

fn before(tree: &mut Node, new: &Text, target: &Text) -> OutgoingRoutes {
    other_state(tree, new, target.as_str(), target.span)?;
    let parameters = goto_parameters(tree);
    let mut is_reached = false;
    for node in &mut tree.children {
        if node.kind() == "state" && [new, target].iter().any(|it| it.value == node.arg_str()) {
            continue;
        }
        let pattern = node.prop("like").map_or(String::new(), |like| like.value.clone());
        node.walk_mut(&mut |line| {
            let (kind, name) = (line.kind().to_owned(), line.arg_str().to_owned());
            let leads_on = |key: &str| match kind.as_str() {
                "workflow" | "queue" => key == "start",
                "on" | "choice" => key == "goto",
                "args" => parameters.contains(&(pattern.clone(), key.to_owned())),
                "param" => key == "default" && parameters.iter().any(|(_, it)| *it == name),
                _ => false,
            };
            // A route with `resume` goes on with work that the target has begun.
            let resumes = line.flag("resume");
            for prop in line.props.iter_mut().filter(|it| !resumes && leads_on(&it.key.value)) {
                if prop.value.value == target.value {
                    (prop.value, is_reached) = (new.clone(), true);
                }
            }
        });
    }
    if !is_reached {
        let message = format!("no route leads to `{}`", target.value);
        return Err(error(Code::BadAnchor, target.span, message, "name another state"));
    }
    Ok(vec![route(DONE, target, target.span)])
}

/// Each parameter that names a next state, with its pattern.
fn goto_parameters(tree: &Node) -> HashSet<(String, String)> {
    let mut found = HashSet::new();
    for pattern in tree.children_named("pattern") {
        pattern.walk(&mut |line| {
            let name = line.prop("goto").and_then(|goto| goto.value.strip_prefix('$'));
            found.extend(name.map(|name| (pattern.arg_str().to_owned(), name.to_owned())));
        });
    }
    found
}

/// Gives a state, as its own, the routes on `outcome` that its choices, pattern and groups give it.
fn adopt_routes(loader: &mut Loader<'_>, tree: &mut Node, index: usize, outcome: &str) {
    let (expander, state) = (Expander::new(tree), &tree.children[index]);
    let mut routes: Vec<Node> = state.children_named("on").cloned().collect();
    let (own, expanded) = (routes.len(), expander.state(loader, state));
    let groups = expander.groups.of(state);
    let shared = groups.iter().flat_map(|group| group.children_named("on"));
    let mut inherited: Vec<Node> =
        expanded.children_named("on").skip(own).chain(shared).cloned().collect();
    inherited.iter_mut().for_each(|route| route.args.retain(|it| it.value == outcome));
    add_routes(&mut routes, inherited.into_iter());
    tree.children[index].children.extend(routes.split_off(own));
}

fn after(loader: &mut Loader<'_>, tree: &mut Node, new: &Text, source: &Text) -> OutgoingRoutes {
    let (state, outcome) = source.as_str().split_once(':').unwrap_or((source.as_str(), DONE));
    let index = other_state(tree, new, state, source.span)?;
    adopt_routes(loader, tree, index, outcome);
    let lines = &mut tree.children[index].children;
    let handles =
        |line: &Node| line.kind() == "on" && line.args.iter().any(|it| it.value == outcome);
    let mut matching: Vec<Node> = lines.iter().filter(|line| handles(line)).cloned().collect();
    let Some(first) = lines.iter().position(handles) else {
        let routes = lines.iter().filter(|line| line.kind() == "on");
        let known = routes.flat_map(|route| &route.args).map(|it| format!("{state}:{}", it.value));
        let known: indexmap::IndexSet<String> = known.collect();
        let message = format!("`{state}` has no route on `{outcome}`");
        let known = Alternatives::new("outcome", &format!("{state}:{outcome}"), known);
        return Err(Problem::new(Code::BadAnchor, source.span, message).suggest(known).into());
    };
    if matching.len() > 1 && matching.iter().any(|it| it.args.len() > 1 && it.has("max")) {
        let message = format!("a route of `{state}` counts `{outcome}` with other outcomes");
        let help = "edit the routes that should lead to the new state";
        return Err(error(Code::BadAnchor, source.span, message, help));
    }
    for route in lines.iter_mut().filter(|line| handles(line)) {
        route.args.retain(|it| it.value != outcome);
    }
    // One route keeps its `set` steps where they were. A choice among several is made afterwards.
    let (incoming, outgoing) = if let [only] = matching.as_mut_slice() {
        only.args.retain(|it| it.value == outcome);
        let goto = only.props.iter_mut().find(|prop| prop.key.value == "goto");
        let target = goto.map(|goto| std::mem::replace(&mut goto.value, new.clone()));
        (only.clone(), target.iter().map(|target| route(DONE, target, source.span)).collect())
    } else {
        matching.iter_mut().for_each(|route| route.args = vec![Text::implied(DONE, route.span())]);
        (route(outcome, new, source.span), matching)
    };
    lines.insert(first, incoming);
    lines.retain(|line| line.kind() != "on" || !line.args.is_empty());
    Ok(outgoing)
}

fn other_state(tree: &Node, new: &Text, state: &str, span: Span) -> Result<usize, Box<Problem>> {
    if state == new.as_str() {
        let message = format!("`{state}` cannot be placed beside itself");
        return Err(error(Code::BadAnchor, span, message, "give the new state its own name"));
    }
    find_declaration(tree, "state", state, span)
}

/// Whether the state can end in `done` with none of its own routes taking that.
fn leaves_done_unhandled(state: &Node) -> bool {
    let handles_done = |line: &Node| match line.kind() {
        "on" => !line.has("max") && line.args.iter().any(|it| it.value == DONE),
        kind => matches!(kind, "ask" | "converge" | "end"),
    };
    !state.children.iter().any(|line| !line.has("when") && handles_done(line))
}

fn route(outcome: &str, goto: &Text, span: Span) -> Node {
    let goto = Prop { key: Spanned::new("goto".into(), span), value: goto.clone() };
    Node { args: vec![Text::implied(outcome, span)], props: vec![goto], ..Node::new("on", span) }
}
