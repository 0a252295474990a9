//! Which subjects are still worth remembering at each node. Forgetting the rest keeps formulas
//! small however long the workflow is.

use super::{Graph, NodeId};
use crate::language::check::logic::{Bdd, Logic};

impl Graph<'_> {
    /// `tests` are the conditions that proofs will ask about, beside those on the edges.
    pub fn find_live_subjects(&mut self, logic: &mut Logic<'_>, tests: &[(NodeId, Bdd)]) {
        let mut tested_at: Vec<Vec<NodeId>> = vec![Vec::new(); logic.subjects.len()];
        let guards = self.edges.iter().map(|edge| (edge.from, edge.guard));
        for (node, condition) in guards.chain(tests.iter().copied()) {
            for subject in logic.subjects_of(condition) {
                tested_at[subject].push(node);
            }
        }
        // What a callee is given ties its inputs to values of the caller.
        for edge in self.edges.iter().filter(|edge| edge.after != Bdd::TRUE) {
            for subject in logic.subjects_of(edge.after) {
                let is_written = edge.overwrites(&logic.subjects[subject]);
                tested_at[subject].extend((!is_written).then_some(edge.from));
            }
        }
        for (subject, mut pending) in tested_at.into_iter().enumerate() {
            while let Some(node) = pending.pop().filter(|_| logic.bdds.spend(1)) {
                let node = &mut self.nodes[node];
                if node.live.last() != Some(&subject) {
                    node.live.push(subject);
                    let earlier = node.incoming.iter().map(|edge| &self.edges[*edge]);
                    let kept = earlier.filter(|edge| !edge.overwrites(&logic.subjects[subject]));
                    pending.extend(kept.map(|edge| edge.from));
                }
            }
        }
    }
}
