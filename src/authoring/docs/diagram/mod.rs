//! A workflow as boxes and arrows, and the formats that it is drawn in.

mod columns;
mod dot;
mod layout;
mod mermaid;
mod progress;
mod ranks;
mod svg;
mod views;

use indexmap::{IndexMap, IndexSet};

use self::progress::Progress;
use super::groups::{SharedLines, groups};
use super::{shorten, single_spaced};
use crate::language::spec::{DONE, Fault, Route, State, Step, StepKind, Workflow};

/// The most characters in a line of a note or a label.
const MAX_LINE_LENGTH: usize = 34;

#[derive(Debug, Clone)]
pub(crate) struct Diagram {
    title: String,
    /// Empty when the nodes are not grouped.
    pub groups: Vec<String>,
    nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
}

#[derive(Debug, Clone, Default)]
struct Node {
    name: String,
    notes: Vec<String>,
    kind: Kind,
    group: usize,
    /// For a node that stands for a group, its number on the page.
    number: Option<usize>,
    /// Whether a fork adds or changes it.
    changed: bool,
    progress: Progress,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Kind {
    Start,
    #[default]
    Plain,
    Agent,
    Ask,
    Gate,
    Success,
    Failure,
    Group,
    /// The states of another group.
    OtherGroup,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Edge {
    from: usize,
    to: usize,
    label: Vec<String>,
    fault: bool,
    /// Whether it stands only for routes that a group gives its states.
    is_shared: bool,
    /// Whether it also stands for the way back.
    both_ways: bool,
    is_taken: bool,
}

impl Kind {
    /// Its class, its fill and its border.
    fn style(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Kind::Start => ("start", "#ffffff", "#57606a"),
            Kind::Plain => ("plain", "#f6f8fa", "#8c959f"),
            Kind::Agent => ("agent", "#dbeafe", "#2563eb"),
            Kind::Ask => ("ask", "#fef3c7", "#b45309"),
            Kind::Gate => ("gate", "#ede9fe", "#7c3aed"),
            Kind::Success => ("success", "#dcfce7", "#15803d"),
            Kind::Failure => ("failure", "#fee2e2", "#b91c1c"),
            Kind::Group => ("group", "#f6f8fa", "#57606a"),
            Kind::OtherGroup => ("elsewhere", "#ffffff", "#8c959f"),
        }
    }
}

impl Node {
    fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    fn of(state: &State) -> Self {
        let mut found: Vec<(Kind, String)> = Vec::new();
        for step in state.steps.iter().flat_map(Step::with_inner) {
            match &step.kind {
                StepKind::Ask(_) => found.push((Kind::Ask, "asks a person".into())),
                StepKind::Agent(agent) => {
                    found
                        .extend(agent.roles.iter().map(|it| (Kind::Agent, format!("agent: {it}"))));
                }
                StepKind::Gate(_) => found.push((Kind::Gate, "gate".into())),
                StepKind::Call(call) => {
                    found.push((Kind::Plain, format!("calls {}", call.workflow.name.value)));
                }
                StepKind::End(end) if end.success => found.push((Kind::Success, "success".into())),
                StepKind::End(_) => found.push((Kind::Failure, "failure".into())),
                _ => {}
            }
        }
        let by_priority = [Kind::Ask, Kind::Agent, Kind::Gate, Kind::Success, Kind::Failure];
        let kind = by_priority.into_iter().find(|kind| found.iter().any(|(it, _)| it == kind));
        let notes: IndexSet<String> = found.into_iter().map(|(_, note)| note).collect();
        let node = Self::new(&state.name.value, kind.unwrap_or_default());
        Self { notes: notes.into_iter().collect(), ..node }
    }

    /// Its name and then its notes, as they are shown.
    fn lines(&self) -> Vec<String> {
        let notes =
            self.notes.iter().map(|note| shorten(&single_spaced(note), MAX_LINE_LENGTH + 10));
        let name = Some(shorten(&single_spaced(&self.name), 100)).filter(|name| !name.is_empty());
        let number = self.number.map(|number| format!("{number}. ")).unwrap_or_default();
        name.map(|name| number + &name).into_iter().chain(notes).collect()
    }
}

impl Diagram {
    pub fn of(workflow: &Workflow) -> Self {
        Self::with_changes(workflow, |_| false)
    }

    pub(super) fn with_changes(workflow: &Workflow, is_changed: impl Fn(&str) -> bool) -> Self {
        let groups = groups(workflow);
        let mut nodes = vec![Node::new("", Kind::Start)];
        nodes.extend(workflow.states.values().map(Node::of));
        let index = |name: &str| workflow.states.get_index_of(name).map_or(0, |at| at + 1);
        for (group, states) in groups.values().enumerate() {
            for name in states.iter().map(|state| &state.name.value) {
                let node = &mut nodes[index(name)];
                (node.group, node.changed) = (group, is_changed(name));
            }
        }
        let start = index(&workflow.start.value);
        nodes[0].group = nodes[start].group;

        let shared = SharedLines::of_all(workflow);
        let mut edges = vec![Edge { from: 0, to: start, ..Edge::default() }];
        for (name, state) in &workflow.states {
            for queue in state.queues() {
                let (from, to) = (index(name), index(&queue.start.value));
                let label = vec![format!("each {}", queue.var.value)];
                edges.push(Edge { from, to, label, ..Edge::default() });
            }
            for (at, route) in state.routes.iter().enumerate() {
                edges.push(Edge {
                    from: index(name),
                    to: index(&route.goto.value),
                    label: label(route, &state.routes[..at]),
                    fault: route.outcomes.iter().all(|it| Fault::named(&it.value).is_some()),
                    is_shared: shared.has_route(route),
                    ..Edge::default()
                });
            }
        }
        let named = groups.keys().filter(|_| groups.len() > 1).map(|name| (*name).to_owned());
        let title = workflow.name.value.clone();
        Self { title, groups: named.collect(), nodes, edges: merge_parallel(edges) }
    }

    pub fn without_faults(mut self) -> Self {
        self.edges.retain(|edge| !edge.fault);
        self
    }

    /// The nodes of each group, with their places.
    fn members(&self, group: usize) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(move |(_, node)| node.group == group)
    }
}

/// `done` goes without saying, and long conditions are left to the table of states.
fn label(route: &Route, earlier: &[Route]) -> Vec<String> {
    let outcomes: Vec<&str> = route.outcomes.iter().map(|it| it.value.as_str()).collect();
    let mut words = match outcomes.as_slice() {
        [DONE] => Vec::new(),
        all if all.len() == Fault::ALL.len() && all.iter().all(|it| Fault::named(it).is_some()) => {
            vec!["any fault".into()]
        }
        all => all.chunks(2).map(|some| some.join(", ")).collect(),
    };
    words.extend(route.when.iter().map(|when| format!("if {}", when.text.value)));
    words.extend(route.bound.iter().map(|bound| format!("(at most {})", bound.max)));
    if words.is_empty() && earlier.iter().any(|other| other.takes(DONE)) {
        words.push("otherwise".into());
    }
    let line = single_spaced(&words.join(" "));
    if outcomes.len() > 2 || line.chars().count() > MAX_LINE_LENGTH - 10 {
        return words.iter().map(|part| shorten(&single_spaced(part), MAX_LINE_LENGTH)).collect();
    }
    if line.is_empty() { Vec::new() } else { vec![line] }
}

/// One arrow for all the routes between two nodes. It is a fault's only if they all are.
fn merge_parallel(edges: Vec<Edge>) -> Vec<Edge> {
    let mut by_ends: IndexMap<(usize, usize), Edge> = IndexMap::new();
    for edge in edges {
        let Some(first) = by_ends.get_mut(&(edge.from, edge.to)) else {
            by_ends.insert((edge.from, edge.to), edge);
            continue;
        };
        first.fault &= edge.fault;
        first.is_shared &= edge.is_shared;
        first.is_taken |= edge.is_taken;
        if first.label != edge.label {
            first.label.extend(first.label.is_empty().then(|| DONE.into()));
            let mut lines = edge.label.into_iter();
            first.label.push(format!("or {}", lines.next().unwrap_or(DONE.into())));
            first.label.extend(lines);
        }
    }
    by_ends.into_values().collect()
}
