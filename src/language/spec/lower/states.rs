use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::steps::Within;
use super::{Lower, declared_twice, name_of, spanned};
use crate::language::diagnostic::{Problem, Span, Spanned};
use crate::language::spec::expand::Groups;
use crate::language::spec::{
    CONTINUE, CONVERGED, DIVERGED, DONE, EXHAUSTED, FAIL, Fault, Route, State, Step, StepKind,
};
use crate::language::syntax::Node;

impl Lower<'_, '_> {
    pub(super) fn states(
        &mut self,
        nodes: &IndexMap<String, &Node>,
        written: &Node,
        groups: &Groups<'_>,
    ) -> IndexMap<String, State> {
        let mut shared_lines = HashSet::new();
        for node in written.children.iter().filter(|it| matches!(it.kind(), "pattern" | "group")) {
            node.walk(&mut |line| _ = shared_lines.insert(line.name.span));
        }
        let is_shared = |line: &Node| shared_lines.contains(&line.name.span);
        let mut states: IndexMap<String, State> =
            nodes.iter().map(|(name, node)| (name.clone(), self.state(node, is_shared))).collect();
        self.apply_groups(groups, written, nodes, &mut states);
        states
    }

    fn state(&mut self, node: &Node, is_shared: impl Fn(&Node) -> bool) -> State {
        let known = self.loader.problems.len();
        let name = name_of(node);
        self.check_plain_name(&name);
        let written = node.children.iter().filter(|child| child.kind() != "on").count();
        let mut steps = self.steps(node, Within::State);
        for step in &mut steps {
            if let StepKind::Queue(queue) = &mut step.kind {
                queue.home.clone_from(&name.value);
            }
        }
        let routes = node.children_named("on");
        let routes: Vec<Route> = routes.filter_map(|it| self.route(it, is_shared(it))).collect();
        if steps.len() == written {
            self.check_outcomes(&steps, node);
        }
        let mut copies = Vec::new();
        node.walk(&mut |line| copies.extend(is_shared(line).then(|| extent(line))));
        for problem in &mut self.loader.problems[known..] {
            if copies
                .iter()
                .any(|line| line.to(problem.span) == *line && line.file == problem.span.file)
            {
                problem.related.push(Spanned::new("as this state uses it".into(), name.span));
            }
        }
        State { name, steps, routes, is_serial: false }
    }

    pub(super) fn route(&mut self, node: &Node, is_shared: bool) -> Option<Route> {
        self.check_needs(node, "per", "max");
        for (index, outcome) in node.args.iter().enumerate() {
            let mut earlier = node.args[..index].iter().take(100);
            if let Some(first) = earlier.find(|first| first.value == outcome.value) {
                self.report(declared_twice(&spanned(outcome), first.span));
            }
        }
        Some(Route {
            span: node.span_through("goto"),
            outcomes: node.args.iter().map(spanned).collect(),
            when: self.condition(node, "when"),
            bound: self.bound(node),
            resume: node.flag("resume"),
            steps: self.steps(node, Within::State),
            shared: is_shared.then_some(node.name.span),
            goto: self.state_name(node.prop("goto")?),
        })
    }

    /// A word of the language that this state cannot end in is no slip of the pen, but a dead route.
    fn check_outcomes(&mut self, steps: &[Step], state: &Node) {
        let known = routable_outcomes(steps);
        for outcome in state.children_named("on").flat_map(|route| &route.args) {
            let name = outcome.value.as_str();
            let is_reserved = [FAIL, CONVERGED, DIVERGED, EXHAUSTED, CONTINUE].contains(&name);
            if !known.contains(name) && !is_reserved && !self.loader.has_given_up() {
                self.report(Problem::unknown_name("outcome", name, outcome.span, &known));
            }
        }
    }
}

/// From a line's name to its last value, without those that a state's arguments gave.
fn extent(line: &Node) -> Span {
    let keys = line.props.iter().map(|prop| prop.value.span);
    let values = line.args.iter().map(|arg| arg.span).chain(keys);
    values.fold(line.name.span, Span::to)
}

pub(super) fn routable_outcomes<'a>(
    steps: impl IntoIterator<Item = &'a Step>,
) -> IndexSet<&'a str> {
    let own = steps.into_iter().flat_map(Step::outcomes);
    own.chain([DONE]).chain(Fault::ALL.map(Fault::name)).collect()
}
