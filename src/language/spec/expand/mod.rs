//! Writes out what a workflow says once, so that the proofs and the machine see plain states.
//! Every copy keeps its spans, and so a mistake is shown where it was written.

mod choices;
mod commands;
mod groups;
mod patterns;
mod roles;

use std::collections::HashSet;

use indexmap::IndexMap;

pub(super) use self::groups::Groups;
pub(crate) use self::patterns::PLACEHOLDER;
pub(super) use self::roles::{copy_role, copy_roles};
use super::loader::Loader;
use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::syntax::{Language, Node};

/// What depends on the layout of one file, and so comes before imports and edits.
pub(super) fn normalize(document: &mut Node, language: Language, problems: &mut Vec<Problem>) {
    groups::mark_members(document);
    // YAML keeps steps and routes apart, and may list them in either order.
    if language == Language::Kdl {
        let blocks = document.children.iter().filter(|it| matches!(it.kind(), "state" | "pattern"));
        problems.extend(blocks.filter_map(step_after_route));
    }
}

fn step_after_route(state: &Node) -> Option<Problem> {
    let mut after_routes = state.children.iter().skip_while(|child| !is_route(child));
    let late = after_routes.find(|child| !matches!(child.kind(), "on" | "args" | "param"))?;
    let problem =
        Problem::new(Code::Misplaced, late.span(), "a state's steps come before its routes");
    Some(
        problem.help(
            "every step runs before any route is looked at: move it up, or into another state",
        ),
    )
}

/// The declarations that states draw on.
pub(super) struct Expander<'n> {
    patterns: IndexMap<&'n str, &'n Node>,
    commands: IndexMap<&'n str, &'n Node>,
    pub groups: Groups<'n>,
}

impl<'n> Expander<'n> {
    pub fn new(written: &'n Node) -> Self {
        let (patterns, commands) = (by_name(written, "pattern"), by_name(written, "command"));
        Self { patterns, commands, groups: Groups(by_name(written, "group")) }
    }

    pub fn document(&self, loader: &mut Loader<'_>, written: &Node) -> Node {
        self.report_unused(loader, written);
        self.patterns.values().for_each(|pattern| patterns::check(pattern, &mut loader.problems));
        let lines = written.children.iter().filter_map(|node| match node.kind() {
            "pattern" | "command" => None,
            "state" => Some(self.state(loader, node)),
            _ => Some(node.clone()),
        });
        Node { children: lines.collect(), ..Node::new(written.kind(), written.name.span) }
    }

    /// All but the routes and `keep` steps of its groups, which depend on the outcomes of its steps.
    pub fn state(&self, loader: &mut Loader<'_>, written: &Node) -> Node {
        let mut state = written.clone();
        let own = std::mem::take(&mut state.children);
        let (mut routes, own): (Vec<Node>, Vec<Node>) = own.into_iter().partition(is_route);
        let (args, own): (Vec<Node>, Vec<Node>) =
            own.into_iter().partition(|it| it.kind() == "args");
        let pattern = patterns::instance(loader, &self.patterns, written, &args);
        let (inherited, last): (Vec<Node>, Vec<Node>) = pattern.into_iter().partition(is_route);
        let mut steps = [own, last].concat();

        let mut chosen = Vec::new();
        for step in &mut steps {
            step.walk_mut(&mut |step| match step.kind() {
                "run" | "sh" => commands::apply(loader, &self.commands, step),
                "ask" => chosen.extend(choices::routes(loader, &self.groups.of(written), step)),
                _ => {}
            });
        }
        add_routes(&mut routes, chosen.into_iter().chain(inherited));
        if let Some(focus) = state.remove("focus") {
            let mut brief = Node::new("brief", focus.key.span);
            brief.set_default("current_focus", focus.value);
            steps.insert(steps.iter().take_while(|step| step.kind() == "set").count(), brief);
        }
        state.remove("like");
        Node { children: [steps, routes].concat(), ..state }
    }

    fn report_unused(&self, loader: &mut Loader<'_>, written: &Node) {
        let mut used = HashSet::new();
        written.walk(&mut |node| {
            let like = if node.kind() == "state" { "pattern" } else { "command" };
            for (kind, key) in [(like, "like"), ("group", "group"), ("group", "within")] {
                used.extend(node.prop(key).map(|name| (kind, name.as_str())));
            }
        });
        let declared =
            self.patterns.values().chain(self.commands.values()).chain(self.groups.0.values());
        for node in declared.filter(|node| !used.contains(&(node.kind(), node.arg_str()))) {
            let message = format!("the {} `{}` is never used", node.kind(), node.arg_str());
            let problem = Problem::new(Code::Unused, node.span(), message);
            loader.problems.push(problem.help("use it, or remove it"));
        }
    }
}

fn by_name<'n>(parent: &'n Node, kind: &'n str) -> IndexMap<&'n str, &'n Node> {
    parent.children_named(kind).map(|node| (node.arg_str(), node)).collect()
}

/// The declaration that a `like` names, if there is one and there is room for a copy of it.
fn original<'n>(
    loader: &mut Loader<'_>,
    kind: &str,
    declared: &IndexMap<&str, &'n Node>,
    name: &Text,
) -> Option<&'n Node> {
    let found = declared.get(name.as_str()).copied();
    if found.is_none() && !loader.has_given_up() {
        loader.problems.push(Problem::unknown_name(
            kind,
            name.as_str(),
            name.span,
            declared.keys(),
        ));
    }
    found.filter(|node| loader.may_copy(node, name.span))
}

fn is_route(node: &Node) -> bool {
    node.kind() == "on"
}

/// Adds each route for those of its outcomes that the routes before it leave open.
pub(super) fn add_routes(routes: &mut Vec<Node>, more: impl Iterator<Item = Node>) {
    let settled = |route: &Node| {
        let is_certain = !route.has("when") && !route.has("max");
        Vec::from_iter(route.args.iter().filter(|_| is_certain).map(|it| it.value.clone()))
    };
    let mut taken: HashSet<String> = routes.iter().flat_map(settled).collect();
    for mut route in more {
        route.args.retain(|outcome| !taken.contains(outcome.as_str()));
        if !route.args.is_empty() {
            taken.extend(settled(&route));
            routes.push(route);
        }
    }
}
