//! One way through the graph, to show to a person.

use indexmap::{IndexMap, IndexSet};

use super::{EdgeId, EdgeKind, Graph, Precision, Reachability};
use crate::language::check::logic::{Bdd, Logic};
use crate::language::diagnostic::{Problem, Span};

/// A longer path is still spelled out, but only its two ends are marked in the source.
const MAX_MARKED: usize = 12;

#[derive(Default)]
pub(in crate::language::check) struct Trace {
    pub edges: Vec<EdgeId>,
    /// Values that lead this way, each with the index of the edge that tests it.
    pub values: Vec<(usize, String)>,
}

impl Graph<'_> {
    /// A shortest path to a visit of a search with full reasoning, at whose end `condition` holds.
    pub fn path_to(
        &self,
        logic: &mut Logic<'_>,
        reach: &Reachability,
        mut visit: usize,
        condition: Bdd,
    ) -> Trace {
        let mut wanted = logic.bdds.and(reach.visits[visit].values, condition);
        let last = wanted;
        let (mut back, mut either, mut is_earlier) = (Vec::new(), false, false);
        loop {
            let step_back = |(earlier, id): &(usize, EdgeId)| {
                let edge = &self.edges[*id];
                let values = logic.bdds.and(wanted, edge.after);
                let values = logic.forget(values, |_, subject| edge.overwrites(subject));
                let values = logic.bdds.and(values, edge.guard);
                let values = logic.bdds.and(values, reach.visits[*earlier].values);
                values.is_possible().then_some((*earlier, *id, values))
            };
            let predecessors: Vec<_> =
                reach.visits[visit].predecessors.iter().filter_map(step_back).take(2).collect();
            let Some((earlier, id, values)) = predecessors.first().copied() else { break };
            // Where two branches of a state meet and either would do, their condition is not the cause.
            let edge = &self.edges[id];
            let mut next = self.nodes[edge.to].outgoing.iter().map(|next| self.edges[*next].kind);
            let is_state_entry = next.any(|kind| matches!(kind, EdgeKind::EnterState(_)));
            either = !is_state_entry && (either || predecessors.len() > 1);
            // That a step ran in some earlier state is seldom the cause either.
            is_earlier |= is_state_entry;
            let runs_step = is_earlier && matches!(edge.kind, EdgeKind::NotSkipped);
            back.push((id, values, !either && !edge.inferred && !runs_step));
            either &= edge.guard == Bdd::TRUE;
            (visit, wanted) = (earlier, values);
        }

        let (mut path, mut values) = (Trace::default(), Bdd::TRUE);
        for (index, (id, wanted, is_cause)) in back.into_iter().rev().enumerate() {
            let edge = &self.edges[id];
            values = logic.bdds.and(values, wanted);
            let assignments = logic.example(&mut values, edge.guard);
            path.values
                .extend(assignments.into_iter().filter(|_| is_cause).map(|words| (index, words)));
            values = self.forward(logic, edge, values, Precision::Full);
            path.edges.push(id);
        }
        values = logic.bdds.and(values, last);
        let assignments = logic.example(&mut values, condition);
        path.values.extend(assignments.into_iter().map(|words| (path.edges.len(), words)));
        path
    }
}

impl Trace {
    /// The states, with the outcome by which each is left: `a (fail) → b`.
    pub fn list_states(&self, graph: &Graph<'_>) -> String {
        let mut states: Vec<String> = Vec::new();
        // The state that has been entered and not left.
        let (mut open, mut next) = (None, None);
        for edge in self.edges.iter().map(|edge| &graph.edges[*edge]) {
            match edge.kind {
                EdgeKind::EnterState(state) => {
                    states.extend(open.replace(&state.name).map(|name| name.value.clone()))
                }
                EdgeKind::TakeRoute(state, route, outcome) => {
                    let callees = open.take().filter(|name| name.span != state.name.span);
                    states.extend(callees.map(|name| name.value.clone()));
                    states.push(format!("{} ({outcome})", state.name.value));
                    next = Some(&route.goto);
                }
                _ => {}
            }
        }
        states.extend(open.or(next).map(|name| name.value.clone()));
        if states.is_empty() { "within one state".into() } else { states.join(" → ") }
    }

    /// "when `a` is true and …", from the edge at `from` on.
    pub fn conditions(&self, from: usize) -> Option<String> {
        let later = self.values.iter().filter(|(index, _)| *index >= from);
        let assignments: IndexSet<&str> = later.map(|(_, words)| words.as_str()).collect();
        (!assignments.is_empty())
            .then(|| format!("when {}", Vec::from_iter(assignments).join(" and ")))
    }

    /// The path and its values, for a problem's help.
    pub fn describe(&self, graph: &Graph<'_>) -> String {
        let conditions =
            self.conditions(0).map(|conditions| format!("\n{conditions}")).unwrap_or_default();
        format!("the path: {}{conditions}", self.list_states(graph))
    }

    /// Numbers the routes in the source, in the order in which they are taken.
    pub fn label_routes(&self, graph: &Graph<'_>, mut problem: Problem) -> Problem {
        let routes = self.edges.iter().filter_map(|edge| match graph.edges[*edge].kind {
            EdgeKind::TakeRoute(state, route, _) => {
                Some((route.span, format!("`{}` → `{}`", state.name.value, route.goto.value)))
            }
            _ => None,
        });
        let routes: Vec<_> = routes.enumerate().collect();
        let shown = |index: usize| index < MAX_MARKED / 2 || index + MAX_MARKED / 2 >= routes.len();
        let mut marks: IndexMap<Span, String> = IndexMap::new();
        for (index, (span, words)) in routes.iter().filter(|(index, _)| shown(*index)) {
            marks.entry(*span).or_insert(format!("{}. {words}", index + 1));
        }
        for (span, words) in marks {
            problem = if span == problem.span {
                problem.label(words)
            } else {
                problem.related(span, words)
            };
        }
        problem
    }
}
