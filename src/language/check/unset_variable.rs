//! Every variable is set before it is read.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::graph::{Edge, EdgeId, EdgeKind, Graph, Lane, NodeId, Precision, START};
use super::logic::{Bdd, CellId};
use super::read_label;
use crate::language::diagnostic::{Code, Problem, Spanned};

/// Further reads of one variable most likely have the same cause.
const MAX_REPORTED: usize = 3;

pub(super) fn check(analysis: &mut Analysis<'_>, problems: &mut Vec<Problem>) {
    let Analysis { workflow, frame, graph, logic, full_reach, .. } = analysis;
    let mut reads: IndexMap<&str, Vec<&(NodeId, Spanned<String>)>> = IndexMap::new();
    for read in &graph.reads {
        let through =
            workflow.lets.get(&read.1.value).into_iter().flat_map(|binding| &binding.reads);
        let names = through.chain([&read.1.value]);
        for (name, _) in names.filter_map(|name| workflow.vars.get_key_value(name)) {
            if !logic.bdds.spend(1) {
                return;
            }
            reads.entry(name).or_default().push(read);
        }
    }
    let ever_unset: FxHashSet<CellId> =
        graph.edges.iter().flat_map(|edge| &edge.unsets).copied().collect();

    for (name, reads) in reads {
        let (cell, variable) = (logic.cell(frame.instance, name), &workflow.vars[name]);
        if variable.default.is_some() && !ever_unset.contains(&cell) {
            continue;
        }
        let (region, unsetting) =
            unset_region(graph, cell, reads.iter().map(|(node, _)| *node).collect());
        if !logic.bdds.spend(region.len()) {
            return;
        }
        let from_start =
            (variable.default.is_none() && region.contains(&START)).then_some((START, Bdd::TRUE));
        let origins: FxHashMap<NodeId, &Edge<'_>> =
            unsetting.iter().map(|id| (graph.edges[*id].to, &graph.edges[*id])).collect();
        let starts =
            origins.keys().map(|node| (*node, full_reach.values_at(*node))).chain(from_start);
        let reach = graph.search(logic, Precision::Full, starts, |edge| {
            keeps_unset(edge, cell) && region.contains(&edge.to)
        });

        let mut found = Vec::new();
        for (node, read) in reads {
            found.extend(reach.first_visit(logic, *node, Bdd::TRUE).map(|it| (it, *node, read)));
        }
        found.sort_by_key(|(visit, _, read)| (*visit, read.span));
        let mut seen = FxHashSet::default();
        found.retain(|(_, _, read)| seen.insert(read.span));
        for (visit, node, read) in found.into_iter().take(MAX_REPORTED) {
            let path = graph.path_to(logic, &reach, visit, Bdd::TRUE);
            let label = read_label(&read.value, name);
            let message = format!("`{name}` may be read when it is not set");
            let mut problem = Problem::new(Code::UnsetVariable, read.span, message).label(label);
            let first = path.edges.first().map_or(node, |edge| graph.edges[*edge].from);
            let remedy = match origins.get(&first).map(|edge| edge.kind) {
                None => {
                    problem = problem.related(variable.name.span, "it has no default");
                    "set it on every path first, or declare it with a default"
                }
                Some(EdgeKind::LeaveStep(step, outcome)) => {
                    let cause = format!("when this ends in `{outcome}`, `{name}` becomes unset");
                    problem = problem.related(step.span, cause);
                    "read it only where its step has given a result, or `set` another variable to it there"
                }
                Some(_) => {
                    "a step that is skipped unsets its `into`: read it under the same `when`"
                }
            };
            problems.push(problem.help(format!("{}\n{remedy}", path.describe(graph))));
        }
    }
}

/// An item starts from the variables outside its `each`, and leaves them as they were.
fn keeps_unset(edge: &Edge<'_>, cell: CellId) -> bool {
    edge.lane != Lane::AmongItems && !edge.writes().any(|written| written == cell)
}

/// The nodes from which one of `pending` is reached with no write to `cell`, whatever the
/// conditions, and the edges that unset it on the way into those.
fn unset_region(
    graph: &Graph<'_>,
    cell: CellId,
    mut pending: Vec<NodeId>,
) -> (FxHashSet<NodeId>, Vec<EdgeId>) {
    let (mut region, mut unsetting) = (FxHashSet::default(), Vec::new());
    while let Some(node) = pending.pop() {
        if !region.insert(node) {
            continue;
        }
        for id in &graph.nodes[node].incoming {
            let edge = &graph.edges[*id];
            pending.extend(keeps_unset(edge, cell).then_some(edge.from));
            unsetting.extend(edge.unsets.contains(&cell).then_some(*id));
        }
    }
    (region, unsetting)
}
