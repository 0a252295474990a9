use indexmap::IndexSet;

use super::steps::Within;
use super::{Lower, declared_twice, name_of, spanned};
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::{
    CONTINUE, CONVERGED, DIVERGED, DONE, EXHAUSTED, FAIL, Fault, Route, State, Step,
};
use crate::language::syntax::Node;

impl Lower<'_, '_> {
    pub(super) fn state(&mut self, node: &Node) -> State {
        let name = name_of(node);
        self.check_plain_name(&name);
        let after_routes = node.children.iter().skip_while(|child| child.kind() != "on");
        // YAML keeps the two apart, and may list them in either order.
        let in_kdl = self.loader.sources.get(name.span.file).name.ends_with("kdl");
        if let Some(late) = after_routes.filter(|_| in_kdl).find(|child| child.kind() != "on") {
            let message = "a state's steps come before its routes";
            let help =
                "every step runs before any route is looked at: move it up, or into another state";
            self.report(Problem::new(Code::Misplaced, late.span(), message).help(help));
        }
        let written = node.children.iter().filter(|child| child.kind() != "on").count();
        let steps = self.steps(node, Within::State);
        let routes: Vec<Route> =
            node.children_named("on").filter_map(|route| self.route(route)).collect();
        if steps.len() == written {
            self.check_outcomes(&steps, &routes);
        }
        State { name, steps, routes }
    }

    fn route(&mut self, node: &Node) -> Option<Route> {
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
            goto: self.state_name(node.prop("goto")?),
        })
    }

    /// A word of the language that this state cannot end in is no slip of the pen, but a dead route.
    fn check_outcomes(&mut self, steps: &[Step], routes: &[Route]) {
        let known = routable_outcomes(steps);
        for outcome in routes.iter().flat_map(|route| &route.outcomes) {
            let name = outcome.value.as_str();
            let is_reserved = [FAIL, CONVERGED, DIVERGED, EXHAUSTED, CONTINUE].contains(&name);
            if !known.contains(name) && !is_reserved && !self.loader.has_given_up() {
                self.report(Problem::unknown_name("outcome", name, outcome.span, &known));
            }
        }
    }
}

pub(super) fn routable_outcomes<'a>(
    steps: impl IntoIterator<Item = &'a Step>,
) -> IndexSet<&'a str> {
    let own = steps.into_iter().flat_map(Step::outcomes);
    own.chain([DONE]).chain(Fault::ALL.map(Fault::name)).collect()
}
