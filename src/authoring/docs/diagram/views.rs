//! Parts of a large diagram that can be read on their own.

use indexmap::{IndexMap, IndexSet};

use super::progress::Progress;
use super::{Diagram, Edge, Kind, Node, merge_parallel};

impl Diagram {
    /// A node for each group, and no faults. A diagram with no groups is its own overview.
    pub fn overview(&self) -> Self {
        if self.groups.is_empty() {
            return self.clone().without_faults();
        }
        let mut nodes = vec![Node { group: 0, ..self.nodes[0].clone() }];
        for group in 0..self.groups.len() {
            let members: Vec<&Node> = self.members(group).map(|(_, node)| node).collect();
            let all_notes: IndexSet<&String> = members.iter().flat_map(|it| &it.notes).collect();
            let roles: Vec<&str> =
                all_notes.iter().filter_map(|it| it.strip_prefix("agent: ")).collect();
            let mut notes: Vec<String> = roles.chunks(3).map(|some| some.join(", ")).collect();
            let has = |kind: Kind| members.iter().any(|node| node.kind == kind);
            notes.extend(has(Kind::Ask).then(|| "may ask a person".into()));
            let may_end = has(Kind::Success) || has(Kind::Failure);
            notes.extend(may_end.then(|| "may end the run".into()));
            let changed = members.iter().any(|node| node.changed);
            nodes.push(Node { notes, changed, ..self.group_node(group, Kind::Group) });
        }
        let place = |node: usize| if node == 0 { 0 } else { self.nodes[node].group + 1 };
        let between = |wanted: fn(&&Edge) -> bool| -> IndexSet<_> {
            let edges = self.edges.iter().filter(wanted);
            edges.map(|edge| (place(edge.from), place(edge.to))).collect()
        };
        let (links, taken) = (between(|it| !it.fault || it.is_taken), between(|it| it.is_taken));
        let edges = links.iter().filter_map(|&(from, to)| {
            let both_ways = links.contains(&(to, from));
            let is_taken = taken.contains(&(from, to)) || both_ways && taken.contains(&(to, from));
            let edge = Edge { from, to, both_ways, is_taken, ..Edge::default() };
            (from < to || !both_ways).then_some(edge)
        });
        self.part(nodes, edges.collect())
    }

    /// One group's states, the ways in from earlier groups, and a node for each group that it leads to.
    pub fn group(&self, group: usize) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        let mut positions = IndexMap::new();
        let group_of = |node: usize| self.nodes[node].group;
        let entering =
            self.edges.iter().filter(|it| group_of(it.from) != group && group_of(it.to) == group);
        let from_earlier = entering.clone().any(|edge| group_of(edge.from) < group);
        let is_first = group_of(0) == group;
        let mut sources: IndexMap<usize, IndexSet<usize>> = IndexMap::new();
        let shows_all = !from_earlier && !is_first;
        let is_shown = |edge: &&Edge| shows_all || edge.is_taken || group_of(edge.from) < group;
        for edge in entering.clone().filter(is_shown) {
            sources.entry(edge.to).or_default().insert(edge.from);
        }
        for (at, node) in self.members(group) {
            positions.insert(at, nodes.len());
            nodes.push(Node { group: 0, ..node.clone() });
        }

        let mut edges = Vec::new();
        let mut exits: IndexMap<usize, (usize, IndexSet<&str>)> = IndexMap::new();
        for edge in self.edges.iter().filter(|edge| group_of(edge.from) == group) {
            let to = positions.get(&edge.to).copied().unwrap_or_else(|| {
                let (place, states) = exits.entry(group_of(edge.to)).or_insert_with(|| {
                    nodes.push(self.group_node(group_of(edge.to), Kind::OtherGroup));
                    (nodes.len() - 1, IndexSet::new())
                });
                states.insert(&self.nodes[edge.to].name);
                *place
            });
            edges.push(Edge { from: positions[&edge.from], to, ..edge.clone() });
        }
        gather_shared(&mut nodes, &mut edges);
        for (place, states) in exits.into_values() {
            nodes[place].notes = listed("to", states);
            nodes[place].progress.is_visited = edges.iter().any(|it| it.to == place && it.is_taken);
        }
        for (target, from) in sources {
            let notes = listed("from", from.iter().map(|at| &*self.nodes[*at].name).collect());
            let is_taken = entering.clone().any(|edge| edge.to == target && edge.is_taken);
            let (from, to) = (nodes.len(), positions[&target]);
            edges.push(Edge { from, to, is_taken, ..Edge::default() });
            let progress = Progress { is_visited: is_taken, ..Progress::default() };
            nodes.push(Node { notes, progress, ..Node::new("", Kind::OtherGroup) });
        }
        self.part(nodes, edges)
    }

    fn group_node(&self, group: usize, kind: Kind) -> Node {
        let progress = Progress::of_all(self.members(group).map(|(_, node)| node.progress));
        Node { number: Some(group + 1), progress, ..Node::new(&self.groups[group], kind) }
    }

    fn part(&self, nodes: Vec<Node>, edges: Vec<Edge>) -> Self {
        Self { title: self.title.clone(), groups: Vec::new(), nodes, edges: merge_parallel(edges) }
    }
}

/// Draws a group's route once, from a box for the states that take it, if there are several.
fn gather_shared(nodes: &mut Vec<Node>, edges: &mut Vec<Edge>) {
    let mut copies: IndexMap<(usize, Vec<String>), Vec<Edge>> = IndexMap::new();
    let is_copy = |edge: &mut Edge| edge.is_shared && !edge.label.is_empty() && !edge.is_taken;
    for edge in edges.extract_if(.., is_copy) {
        copies.entry((edge.to, edge.label.clone())).or_default().push(edge);
    }
    for mut same in copies.into_values() {
        if same.len() > 2 {
            let notes = listed("from", same.iter().map(|edge| &*nodes[edge.from].name).collect());
            same.truncate(1);
            same[0].from = nodes.len();
            nodes.push(Node { notes, ..Node::new("", Kind::OtherGroup) });
        }
        edges.append(&mut same);
    }
}

fn listed(lead: &str, names: IndexSet<&str>) -> Vec<String> {
    if names.len() > 3 {
        return vec![format!("{lead} {} states", names.len())];
    }
    let line = |(at, name): (usize, &str)| format!("{} {name}", if at == 0 { lead } else { "or" });
    names.into_iter().enumerate().map(line).collect()
}
