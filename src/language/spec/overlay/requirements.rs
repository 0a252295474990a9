//! Inherited requirements: waiving one, and changing what one rests on.

use std::collections::HashMap;

use super::anchor::find_declaration;
use super::requirement_dependencies;
use crate::language::diagnostic::{Code, Problem, Span, Spanned, Text};
use crate::language::spec::expand::Expander;
use crate::language::spec::{Requirement, Target, Waiver, Workflow};
use crate::language::syntax::Node;

/// Takes the waived requirements out of `tree`, and gives the waivers of the whole chain.
pub(super) fn waive(
    tree: &mut Node,
    base: &Workflow,
    fork: &Node,
    problems: &mut Vec<Problem>,
) -> Vec<Waiver> {
    for node in fork.children_named("require") {
        if let Some(rule) = base.requirements.iter().find(|rule| rule.name.value == node.arg_str())
        {
            let message = format!("the requirement `{}` is inherited", rule.name.value);
            let problem = Problem::new(Code::Duplicate, node.span(), message);
            let help = "give yours another name; only `waive NAME reason=…` drops this one";
            problems.push(problem.related(rule.name.span, "declared here").help(help));
        }
    }
    let mut waivers = base.waivers.clone();
    for node in fork.children_named("waive") {
        let Some(rule) = node.arg() else { continue };
        match find_declaration(tree, "require", rule.as_str(), rule.span) {
            Ok(index) => drop(tree.children.remove(index)),
            Err(problem) => problems.push(*problem),
        }
        let Some(reason) = node.prop("reason") else { continue };
        if reason.value.trim().is_empty() {
            problems.push(Problem::new(Code::InvalidValue, reason.span, "a waiver needs a reason"));
        }
        let name = Spanned::new(rule.value.clone(), rule.span);
        waivers.push(Waiver { name, reason: reason.value.clone() });
    }
    waivers
}

/// The states, `let`s and tables that a requirement rests on. Its proof holds whatever they do.
pub(super) struct ProtectedDeclarations<'w>(HashMap<(&'static str, &'w str), Protection<'w>>);

#[derive(Clone, Copy)]
struct Protection<'w> {
    rule: &'w Requirement,
    /// Where the requirement names no outcome, the routes decide what a failure leads to.
    has_routes: bool,
}

impl<'w> ProtectedDeclarations<'w> {
    pub fn new(base: &'w Workflow, waivers: &[Waiver]) -> Self {
        let mut protections = HashMap::new();
        let is_waived = |rule: &Requirement| {
            waivers[base.waivers.len()..].iter().any(|it| it.name.value == rule.name.value)
        };
        for rule in base.requirements.iter().filter(|rule| !is_waived(rule)) {
            for place in &rule.through {
                if let Target::State(state) = &place.target {
                    let protection = Protection { rule, has_routes: place.outcome.is_none() };
                    for key in sources(&base.written, state, protection.has_routes) {
                        protections.entry(key).or_insert(protection);
                    }
                }
            }
            for key in requirement_dependencies::of(base, rule) {
                protections.entry(key).or_insert(Protection { rule, has_routes: false });
            }
        }
        Self(protections)
    }

    pub fn replaced(&self, old: &Node, at: Span) -> Option<Problem> {
        Some(self.protection(old)?.warning("replaces", old, at))
    }

    pub fn edited(&self, old: &Node, new: &Node, at: Span) -> Option<Problem> {
        let protection = self.protection(old)?;
        (!protection.is_kept(old, new)).then(|| protection.warning("changes", old, at))
    }

    fn protection(&self, node: &Node) -> Option<Protection<'w>> {
        let kind = ["state", "pattern", "command", "group", "let", "table"]
            .into_iter()
            .find(|kind| *kind == node.kind())?;
        self.0.get(&(kind, node.arg_str())).copied()
    }
}

/// A state, and the declarations that it takes lines from. Its groups add only routes that count.
fn sources<'w>(written: &'w Node, state: &str, with_groups: bool) -> Vec<(&'static str, &'w str)> {
    let find = |kind, name: &str| written.children_named(kind).find(|it| it.arg_str() == name);
    let Some(state) = find("state", state) else { return Vec::new() };
    let pattern = state.prop("like").and_then(|like| find("pattern", like.as_str()));
    let mut found = vec![("state", state.arg_str())];
    found.extend(pattern.map(|pattern| ("pattern", pattern.arg_str())));
    for line in pattern.into_iter().chain([state]).flat_map(|node| &node.children) {
        line.walk(&mut |step| found.extend(step.prop("like").map(|it| ("command", it.as_str()))));
    }
    let groups = Expander::new(written).groups.of(state).into_iter().filter(|_| with_groups);
    found.extend(groups.map(|group| ("group", group.arg_str())));
    found
}

impl Protection<'_> {
    /// Whether all of `old` is still there, in order. More steps and checks take nothing away,
    /// but one more row may hide those below it.
    fn is_kept(self, old: &Node, new: &Node) -> bool {
        let same = |a: Option<&Text>, b: Option<&Text>| a.map(Text::as_str) == b.map(Text::as_str);
        let mut keys = old.props.iter().chain(&new.props).map(|prop| prop.key.value.as_str());
        let mut lines = new.children.iter();
        let routes = |node: &Node| node.children_named("on").count();
        old.kind() == new.kind()
            && old.children_named("row").count() == new.children_named("row").count()
            && old.args.iter().map(Text::as_str).eq(new.args.iter().map(Text::as_str))
            && keys.all(|key| key == "doc" || same(old.prop(key), new.prop(key)))
            && (!self.has_routes || routes(old) == routes(new))
            && (old.children.iter())
                .filter(|line| self.has_routes || line.kind() != "on")
                .all(|line| lines.any(|other| self.is_kept(line, other)))
    }

    fn warning(self, verb: &str, old: &Node, at: Span) -> Problem {
        let (kind, name, rule) = (old.kind(), old.arg_str(), &self.rule.name.value);
        let message =
            format!("this {verb} the {kind} `{name}`, on which the requirement `{rule}` rests");
        let help = if kind == "table" {
            "`wf` cannot tell whether the rows now ask for more or for less; show it with a scenario"
        } else {
            "the requirement may still be proved, yet mean less; add to what is there, or \
             `waive` the requirement and state one of your own"
        };
        let problem = Problem::new(Code::Weakened, at, message);
        problem.related(self.rule.name.span, "the requirement").help(help)
    }
}
