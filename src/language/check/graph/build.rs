use super::{Counter, Edge, Graph, Instance, Lane, Mark, Node, NodeId, ROOT};
use crate::language::check::logic::{Bdd, Frame, Logic};
use crate::language::diagnostic::{Span, Spanned};
use crate::language::expr::Expr;
use crate::language::spec::{Bound, Call, Fault, Workflow};

/// The work that one node stands for, which keeps a graph under 200,000 of them.
const NODE_WORK: usize = 20;

pub(super) struct Builder<'w, 'l> {
    pub graph: Graph<'w>,
    pub logic: &'l mut Logic<'w>,
}

/// What the steps that are being laid out have around them.
#[derive(Clone, Copy)]
pub(super) struct BuildContext<'w> {
    pub frame: Frame<'w>,
    pub region: usize,
    /// By [`Fault::ALL`]: whether anything can follow from that fault. If not, the run stops there,
    /// and goes on later by trying the same step.
    pub faults: [bool; 4],
    /// Whether a route may enter the state with some items of an `each` already done.
    pub resumed: bool,
}

/// The nodes at which something has ended, each with its outcome.
pub(super) type Exits<'w> = Vec<(NodeId, &'w str)>;

pub(in crate::language::check) fn build<'w>(
    workflow: &'w Workflow,
    logic: &mut Logic<'w>,
) -> (Graph<'w>, Frame<'w>) {
    let mut builder = Builder { graph: Graph { regions: 1, ..Graph::default() }, logic };
    let site = BuildContext {
        frame: builder.instance(workflow, None),
        region: ROOT,
        faults: [false; 4],
        resumed: false,
    };
    let start = builder.node(site);
    for expr in [&workflow.goal, &workflow.base, &workflow.mirror] {
        builder.read_expr(site, start, expr.as_ref());
    }
    builder.graph.ends =
        builder.workflow(site, start, Bdd::TRUE).into_iter().map(|(node, _)| node).collect();
    (builder.graph, site.frame)
}

impl BuildContext<'_> {
    pub fn cares_about(&self, outcome: &str) -> bool {
        Fault::ALL.iter().zip(self.faults).all(|(fault, cares)| cares || fault.name() != outcome)
    }
}

impl<'w> Builder<'w, '_> {
    pub fn instance(
        &mut self,
        workflow: &'w Workflow,
        caller: Option<(usize, &'w Call)>,
    ) -> Frame<'w> {
        self.graph.instances.push(Instance { workflow, caller });
        Frame { workflow, instance: self.graph.instances.len() - 1, entry: self.logic.new_cell() }
    }

    pub fn node(&mut self, site: BuildContext<'w>) -> NodeId {
        self.logic.bdds.spend(NODE_WORK);
        self.graph.nodes.push(Node { region: site.region, ..Node::default() });
        self.graph.nodes.len() - 1
    }

    /// A plain edge, for the caller to fill in.
    pub fn link(&mut self, site: BuildContext<'w>, from: NodeId, to: NodeId) -> &mut Edge<'w> {
        let id = self.graph.edges.len();
        self.graph.nodes[from].outgoing.push(id);
        self.graph.nodes[to].incoming.push(id);
        self.graph.edges.push(Edge {
            from,
            to,
            instance: site.frame.instance,
            mark: Mark::None,
            lane: Lane::Main,
            guard: Bdd::TRUE,
            sets: Vec::new(),
            unsets: Vec::new(),
            after: Bdd::TRUE,
            inferred: false,
            counter: None,
        });
        &mut self.graph.edges[id]
    }

    /// An edge to a new node, which is returned.
    pub fn then(
        &mut self,
        site: BuildContext<'w>,
        from: NodeId,
        fill: impl FnOnce(&mut Edge<'w>),
    ) -> NodeId {
        let to = self.node(site);
        fill(self.link(site, from, to));
        to
    }

    /// The nodes where a condition has held, and where it has not.
    pub fn branch(
        &mut self,
        site: BuildContext<'w>,
        at: NodeId,
        condition: &'w Expr,
        inferred: bool,
    ) -> (NodeId, NodeId) {
        self.read_expr(site, at, Some(condition));
        let holds = self.logic.condition(site.frame, Some(condition));
        let [yes, no] = [holds, self.logic.bdds.not(holds)].map(|guard| {
            self.then(site, at, |edge| (edge.guard, edge.inferred) = (guard, inferred))
        });
        (yes, no)
    }

    /// For a step or a check: the node where it runs, and the one where it is skipped.
    pub fn unless_skipped(
        &mut self,
        site: BuildContext<'w>,
        at: NodeId,
        when: Option<&'w Expr>,
    ) -> (NodeId, Option<NodeId>) {
        let Some((runs, skipped)) = when.map(|when| self.branch(site, at, when, false)) else {
            return (at, None);
        };
        self.graph.edges[self.graph.nodes[runs].incoming[0]].mark = Mark::NotSkipped;
        (runs, Some(skipped))
    }

    pub fn join(&mut self, site: BuildContext<'w>, nodes: &[NodeId]) -> Option<NodeId> {
        if nodes.len() < 2 {
            return nodes.first().copied();
        }
        let joined = self.node(site);
        for node in nodes {
            self.link(site, *node, joined);
        }
        Some(joined)
    }

    pub fn counter(&mut self, site: BuildContext<'w>, bound: &'w Bound, span: Span) -> usize {
        let per = bound
            .per
            .as_ref()
            .map_or(vec![site.frame.entry], |per| self.logic.cells_read(site.frame, &per.root));
        self.graph.counters.push(Counter { bound, span, instance: site.frame.instance, per });
        self.graph.counters.len() - 1
    }

    /// A callee's reads are for its own proof to check.
    pub fn read(
        &mut self,
        site: BuildContext<'w>,
        at: NodeId,
        names: impl FnOnce() -> Vec<Spanned<String>>,
    ) {
        if site.frame.instance == ROOT {
            self.graph.reads.extend(names().into_iter().map(|name| (at, name)));
        }
    }

    pub fn read_expr(&mut self, site: BuildContext<'w>, at: NodeId, expr: Option<&Expr>) {
        self.read(site, at, || expr.map(Expr::reads).unwrap_or_default());
    }
}
