//! Gives each state what its groups share, and starts groups afresh on the routes to their starts.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::steps::Within;
use super::{Lower, name_of};
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::language::expr::{BinaryOp, Expr, TermKind, Type, Value};
use crate::language::spec::expand::Groups;
use crate::language::spec::{
    Bound, BuiltinKind, DONE, Fault, Route, Set, State, Step, StepKind, Variable,
};
use crate::language::syntax::Node;
use crate::shared::suggest::nearest;

/// The `keep` steps and the routes of one group.
struct Shared {
    keep: Vec<Step>,
    routes: Vec<Route>,
}

impl Lower<'_, '_> {
    pub(super) fn apply_groups(
        &mut self,
        groups: &Groups<'_>,
        written: &Node,
        nodes: &IndexMap<String, &Node>,
        states: &mut IndexMap<String, State>,
    ) {
        let shared: IndexMap<&str, Shared> =
            groups.0.iter().map(|(name, node)| (*name, self.group(groups, node))).collect();
        let mut resets: HashMap<&str, Vec<Step>> = HashMap::new();
        let mut reset_with = |chain: &[&'_ Node], step: Step| {
            let starts = chain.iter().filter_map(|group| group.prop("start"));
            let starts = starts.filter_map(|start| Some(nodes.get_key_value(start.as_str())?.0));
            for start in starts.collect::<HashSet<_>>() {
                resets.entry(start).or_default().push(step.clone());
            }
        };
        for variable in written.children_named("var") {
            self.check_group(groups, variable, "group");
            self.reset(variable)
                .into_iter()
                .for_each(|step| reset_with(&groups.of(variable), step));
        }
        for (state, node) in states.values_mut().zip(nodes.values()) {
            // An undeclared group is only a heading, unless it is a slip for one that is declared.
            if node
                .prop("group")
                .is_some_and(|name| nearest(name.as_str(), groups.0.keys()).is_some())
            {
                self.check_group(groups, node, "group");
            }
            let chain = groups.of(node);
            state.is_serial = chain.iter().any(|group| group.flag("serial"));
            for group in &chain {
                let waits = state.steps.iter().filter(|step| may_wait(step)).count();
                if !(0..=waits).all(|_| self.loader.may_copy(group, state.name.span)) {
                    return;
                }
                share(&shared[group.arg_str()], state);
            }
            let Some(at) = chain.iter().position(|group| group.has("start")) else { continue };
            if let Some(step) = self.count_per_start(chain[at], state) {
                reset_with(&chain[at..], step);
            }
        }
        let routes =
            states.iter_mut().flat_map(|(from, it)| it.routes.iter_mut().map(move |it| (from, it)));
        for (from, route) in routes {
            let to = &route.goto.value;
            let (source, target) = (placed_before(nodes, from), placed_before(nodes, to));
            let has_started = source.len() > 1 && source.last() == target.last() && from != to;
            let steps = target.iter().filter(|_| !has_started).filter_map(|it| resets.get(it));
            let steps: Vec<&Step> = steps.flatten().collect();
            let size = steps.len() * size_of::<Step>();
            if self.loader.copied_bytes.spend(size, route.span, &mut self.loader.problems).is_some()
            {
                start_afresh(route, &steps);
            }
        }
        self.report_idle_routes(shared.values().flat_map(|group| &group.routes), states);
    }

    fn group(&mut self, groups: &Groups<'_>, node: &Node) -> Shared {
        self.check_group(groups, node, "within");
        if let Some(within) = node.prop("within")
            && groups.enclosing(node.arg()).len() > Groups::MAX_DEPTH
        {
            let message =
                format!("this group lies within itself, or more than {} deep", Groups::MAX_DEPTH);
            self.report(Problem::new(Code::Recursion, within.span, message));
        }
        node.prop("start").map(|start| self.state_name(start));
        let mut keep = Vec::new();
        for block in node.children_named("keep") {
            for mode in block.children.iter().filter_map(|step| step.prop("mode")) {
                let message = "a file that is kept current is always replaced";
                self.report(
                    Problem::new(Code::Misplaced, mode.span, message).help("remove `mode`"),
                );
            }
            keep.extend(self.steps(block, Within::State));
        }
        let routes = node.children_named("on").filter_map(|route| self.route(route, true));
        Shared { routes: routes.collect(), keep }
    }

    fn check_group(&mut self, groups: &Groups<'_>, node: &Node, key: &str) {
        let unknown = node.prop(key).filter(|name| !groups.0.contains_key(name.as_str()));
        if let Some(name) = unknown.filter(|_| !self.loader.has_given_up()) {
            self.report(Problem::unknown_name("group", name.as_str(), name.span, groups.0.keys()));
        }
    }

    /// The step that gives a variable its first value again.
    fn reset(&self, node: &Node) -> Option<Step> {
        let Variable { name, ty, default, .. } = self.names.vars.get(node.arg_str())?;
        let first = TermKind::Literal(default.clone()?);
        Some(set(name.clone(), Expr::implied(first, ty.clone(), name.span)))
    }

    /// Counts the state's bounds that have no `per` by a variable that counts the group's starts.
    /// If that variable is new, this gives the step that raises it.
    fn count_per_start(&mut self, group: &Node, state: &mut State) -> Option<Step> {
        let span = name_of(group).span;
        let name = Spanned::new([Bound::STARTS_OF, group.arg_str()].concat(), span);
        let starts = Expr::implied(TermKind::Name(name.value.clone()), Type::Int, span);
        let converges = state.steps.iter_mut().filter_map(|step| match &mut step.kind {
            StepKind::Converge(converge) => Some(&mut converge.bound),
            _ => None,
        });
        let bounds =
            state.routes.iter_mut().filter_map(|route| route.bound.as_mut()).chain(converges);
        let open = bounds.filter(|bound| bound.per.is_none());
        if open.map(|bound| bound.per = Some(starts.clone())).count() == 0
            || self.names.vars.contains_key(&name.value)
        {
            return None;
        }
        let variable = Variable::implied(name.clone(), Type::Int, Some(Value::Int(0)));
        self.names.vars.insert(name.value.clone(), variable);
        let one = Expr::implied(TermKind::Literal(Value::Int(1)), Type::Int, span);
        let next = TermKind::Binary(BinaryOp::Add, starts.root.into(), one.root.into());
        Some(set(name, Expr::implied(next, Type::Int, span)))
    }

    fn report_idle_routes<'r>(
        &mut self,
        shared: impl Iterator<Item = &'r Route>,
        states: &IndexMap<String, State>,
    ) {
        let routes = states.values().flat_map(|state| &state.routes);
        let used: HashSet<Span> = routes.flat_map(|it| &it.outcomes).map(|it| it.span).collect();
        // After a mistake, steps may be missing.
        if self.loader.problems.iter().any(Problem::is_error) {
            return;
        }
        for outcome in
            shared.flat_map(|route| &route.outcomes).filter(|it| !used.contains(&it.span))
        {
            let message = format!("no state of this group leaves `{}` to it", outcome.value);
            let help = "none can end in that, or each has a route of its own for it";
            self.report(Problem::new(Code::DeadRoute, outcome.span, message).help(help));
        }
    }
}

/// A state, the one that a fork has placed it before, and so on.
fn placed_before<'n>(nodes: &IndexMap<String, &'n Node>, name: &str) -> Vec<&'n str> {
    let next = |node: &&Node| nodes.get(node.prop("before")?.as_str()).copied();
    let chain = std::iter::successors(nodes.get(name).copied(), next);
    chain.take(Groups::MAX_DEPTH).map(Node::arg_str).collect()
}

fn set(var: Spanned<String>, to: Expr) -> Step {
    Step { span: var.span, kind: StepKind::Set(Box::new(Set { var, to })), when: None, into: None }
}

fn share(group: &Shared, state: &mut State) {
    for route in &group.routes {
        let is_open = |outcome: &&Spanned<String>| {
            can_end_in(&state.steps, &outcome.value)
                && !state.routes.iter().any(|own| own.always_takes(&outcome.value))
        };
        let outcomes: Vec<_> = route.outcomes.iter().filter(is_open).cloned().collect();
        if !outcomes.is_empty() {
            state.routes.push(Route { outcomes, ..route.clone() });
        }
    }
    for step in std::mem::take(&mut state.steps) {
        if may_wait(&step) {
            state.steps.extend(group.keep.iter().cloned());
        }
        state.steps.push(step);
    }
}

fn can_end_in(steps: &[Step], outcome: &str) -> bool {
    let Some(fault) = Fault::named(outcome) else {
        let mut ends = steps.iter().map(|step| step.outcomes().contains(outcome));
        return if outcome == DONE { ends.all(|it| it) } else { ends.any(|it| it) };
    };
    steps.iter().flat_map(Step::with_inner).any(|step| match step.kind {
        StepKind::Agent(_) | StepKind::Call(_) => true,
        StepKind::Command(_) => fault != Fault::Violation,
        StepKind::Builtin(_) => fault == Fault::Error,
        _ => false,
    })
}

/// Whether the run may stay at this step for long, or end there.
fn may_wait(step: &Step) -> bool {
    step.with_inner().iter().any(|step| match &step.kind {
        StepKind::Builtin(step) => matches!(step.kind, BuiltinKind::Wait | BuiltinKind::PrWait),
        StepKind::Gate(_) | StepKind::Each(_) | StepKind::Converge(_) | StepKind::Set(_) => false,
        _ => true,
    })
}

/// The route's own steps still read the old values, and what they set is kept.
fn start_afresh(route: &mut Route, resets: &[&Step]) {
    let target = |step: &Step| match &step.kind {
        StepKind::Set(set) => Some(set.var.value.clone()),
        _ => None,
    };
    for &reset in resets {
        match route.steps.iter().position(|own| target(own) == target(reset)) {
            Some(own) if route.steps[own].when.is_none() => {}
            Some(own) => route.steps.insert(own, reset.clone()),
            None => route.steps.push(reset.clone()),
        }
    }
}
