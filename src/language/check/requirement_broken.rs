//! Each `require` holds on every path.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::graph::{Edge, EdgeKind, Graph, NodeId, Precision, ROOT, Reachability, START};
use super::logic::{Bdd, Frame, Logic};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::spec::{Fault, Place, Requirement, State, Step, StepKind, Target};
use crate::shared::suggest::one_of;

/// Where the requirements' conditions are looked at.
pub(super) fn tests<'w>(
    frame: Frame<'w>,
    graph: &Graph,
    logic: &mut Logic<'w>,
) -> Vec<(NodeId, Bdd)> {
    let mut tests = Vec::new();
    for rule in frame.workflow.requirements.iter().filter(|rule| rule.when.is_some()) {
        let condition = logic.condition(frame, rule.when.as_ref());
        if logic.bdds.spend(graph.edges.len() / 16) {
            tests.extend(entries(graph, &rule.to).map(|(edge, _)| (edge.from, condition)));
        }
    }
    tests
}

pub(super) fn check(analysis: &mut Analysis<'_>, problems: &mut Vec<Problem>) {
    let Analysis { workflow, frame, graph, logic, full_reach, .. } = analysis;
    for rule in &workflow.requirements {
        if !logic.bdds.spend(graph.edges.len() / 16) {
            return;
        }
        let condition = logic.condition(*frame, rule.when.as_ref());
        let visits =
            entries(graph, &rule.from).map(|(edge, _)| (edge.to, full_reach.values_at(edge.to)));
        let starts = visits.chain(rule.from.is_empty().then_some((START, Bdd::TRUE)));
        let reach = graph.search(logic, Precision::Full, starts, |edge| {
            edge.is_real() && !passes(edge, &rule.through)
        });
        let arrivals = entries(graph, &rule.to).filter_map(|(edge, span)| {
            Some((reach.first_visit(logic, edge.from, condition)?, edge.from, span))
        });
        let Some((visit, node, arrival)) = arrivals.min() else {
            if !applies(rule, condition, graph, full_reach, logic) {
                let message = format!("the requirement `{}` applies to no path", rule.name.value);
                let problem = Problem::new(Code::Unused, rule.name.span, message);
                problems.push(problem.help("no run gets from its `from` to its `to` with its `when` true, so it holds only because of that"));
            }
            continue;
        };

        let path = graph.path_to(logic, &reach, visit, condition);
        let first = path.edges.first().map_or(node, |edge| graph.edges[*edge].from);
        let message = format!("a path breaks the requirement `{}`", rule.name.value);
        let mut problem = Problem::new(Code::RequirementBroken, rule.name.span, message);
        if let Some((_, span)) = entries(graph, &rule.from).find(|(edge, _)| edge.to == first) {
            problem = problem.related(span, "from here");
        }
        let through = one_of(rule.through.iter().map(Place::to_string));
        let help = format!("{}\nroute it through {through}", path.describe(graph));
        let label = format!("to here, without passing {through}");
        problems.push(path.label_routes(graph, problem).related(arrival, label).help(help));
    }
}

/// Whether some path may lead from `from` to `to` at all.
fn applies(
    rule: &Requirement,
    condition: Bdd,
    graph: &Graph<'_>,
    full_reach: &Reachability,
    logic: &mut Logic<'_>,
) -> bool {
    let arrivals = entries(graph, &rule.to).map(|(edge, _)| edge.from);
    let goals: FxHashSet<NodeId> = arrivals
        .filter(|node| logic.bdds.and(full_reach.values_at(*node), condition).is_possible())
        .collect();
    let mut pending = VecDeque::from_iter(entries(graph, &rule.from).map(|(edge, _)| edge.to));
    pending.extend(rule.from.is_empty().then_some(START));
    let mut seen = FxHashSet::default();
    while let Some(node) = pending.pop_front().filter(|_| logic.bdds.spend(1)) {
        if goals.contains(&node) {
            return true;
        }
        let successors =
            graph.nodes[node].outgoing.iter().filter(|edge| full_reach.has_taken(**edge));
        pending
            .extend(successors.map(|edge| graph.edges[*edge].to).filter(|next| seen.insert(*next)));
    }
    false
}

/// The edges that may lead into one of these places, each with the span of what it enters.
fn entries<'a, 'w>(
    graph: &'a Graph<'w>,
    places: &'a [Place],
) -> impl Iterator<Item = (&'a Edge<'w>, Span)> {
    graph.edges.iter().filter_map(move |edge| match edge.kind {
        EdgeKind::EnterState(state) => {
            places.iter().any(|it| is_state(it, edge, state)).then_some((edge, state.name.span))
        }
        // A callee's end is not the end of the run, which has its own.
        EdgeKind::EnterStep(Step { kind: StepKind::End(_), .. }) if edge.instance != ROOT => None,
        EdgeKind::EnterStep(step) if names_steps(places) => {
            let is_named = |label: &String| places.iter().any(|place| is_step(place, label));
            labels(step).iter().any(is_named).then_some((edge, step.span))
        }
        _ => None,
    })
}

/// Whether an edge surely leaves one of these places by a fitting outcome.
fn passes(edge: &Edge<'_>, places: &[Place]) -> bool {
    let fits = |place: &Place, outcome: &str| match &place.outcome {
        Some(wanted) => wanted == outcome,
        None => Fault::named(outcome).is_none(),
    };
    match edge.kind {
        EdgeKind::TakeRoute(state, _, outcome) => {
            places.iter().any(|place| fits(place, outcome) && is_state(place, edge, state))
        }
        EdgeKind::LeaveStep(step, outcome) if names_steps(places) => {
            let is_named =
                |label: &str| places.iter().any(|it| fits(it, outcome) && is_step(it, label));
            labels(step).iter().all(|label| is_named(label))
        }
        _ => false,
    }
}

fn names_steps(places: &[Place]) -> bool {
    places.iter().any(|place| matches!(place.target, Target::Steps { .. }))
}

/// An agent step is one of several when its role is chosen, or has a fallback.
fn labels(step: &Step) -> Vec<String> {
    match &step.kind {
        StepKind::Agent(agent) => agent.all_roles().map(|role| format!("agent/{role}")).collect(),
        _ => vec![step.label()],
    }
}

fn is_state(place: &Place, edge: &Edge<'_>, state: &State) -> bool {
    edge.instance == ROOT && matches!(&place.target, Target::State(it) if *it == state.name.value)
}

fn is_step(place: &Place, label: &str) -> bool {
    let (own_kind, own_detail) = label.split_once('/').unwrap_or((label, ""));
    matches!(&place.target, Target::Steps { kind, detail } if kind == own_kind && detail.as_ref().is_none_or(|detail| detail == own_detail))
}
