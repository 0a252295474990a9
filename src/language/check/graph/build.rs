use super::{Counter, Edge, EdgeKind, Graph, Instance, Lane, Node, NodeId, ROOT};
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
    let cx = BuildContext {
        frame: builder.instance(workflow, None),
        region: ROOT,
        faults: [false; 4],
        resumed: false,
    };
    let start = builder.node(cx);
    for expr in [&workflow.goal, &workflow.base, &workflow.mirror] {
        builder.read_expr(cx, start, expr.as_ref());
    }
    builder.graph.ends =
        builder.workflow(cx, start, Bdd::TRUE).into_iter().map(|(node, _)| node).collect();
    (builder.graph, cx.frame)
}

impl BuildContext<'_> {
    pub fn handles(&self, outcome: &str) -> bool {
        Fault::ALL
            .iter()
            .zip(self.faults)
            .all(|(fault, is_handled)| is_handled || fault.name() != outcome)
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

    pub fn node(&mut self, cx: BuildContext<'w>) -> NodeId {
        self.logic.bdds.spend(NODE_WORK);
        self.graph.nodes.push(Node { region: cx.region, ..Node::default() });
        self.graph.nodes.len() - 1
    }

    /// A plain edge, for the caller to fill in.
    pub fn link(&mut self, cx: BuildContext<'w>, from: NodeId, to: NodeId) -> &mut Edge<'w> {
        let id = self.graph.edges.len();
        self.graph.nodes[from].outgoing.push(id);
        self.graph.nodes[to].incoming.push(id);
        self.graph.edges.push(Edge {
            from,
            to,
            instance: cx.frame.instance,
            kind: EdgeKind::Plain,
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
        cx: BuildContext<'w>,
        from: NodeId,
        fill: impl FnOnce(&mut Edge<'w>),
    ) -> NodeId {
        let to = self.node(cx);
        fill(self.link(cx, from, to));
        to
    }

    /// The nodes where a condition has held, and where it has not.
    pub fn branch(
        &mut self,
        cx: BuildContext<'w>,
        at: NodeId,
        condition: &'w Expr,
        inferred: bool,
    ) -> (NodeId, NodeId) {
        self.read_expr(cx, at, Some(condition));
        let holds = self.logic.condition(cx.frame, Some(condition));
        let [yes, no] = [holds, self.logic.bdds.not(holds)]
            .map(|guard| self.then(cx, at, |edge| (edge.guard, edge.inferred) = (guard, inferred)));
        (yes, no)
    }

    /// For a step or a check: the node where it runs, and the one where it is skipped.
    pub fn unless_skipped(
        &mut self,
        cx: BuildContext<'w>,
        at: NodeId,
        when: Option<&'w Expr>,
    ) -> (NodeId, Option<NodeId>) {
        let Some((runs, skipped)) = when.map(|when| self.branch(cx, at, when, false)) else {
            return (at, None);
        };
        self.graph.edges[self.graph.nodes[runs].incoming[0]].kind = EdgeKind::NotSkipped;
        (runs, Some(skipped))
    }

    pub fn join(&mut self, cx: BuildContext<'w>, nodes: &[NodeId]) -> Option<NodeId> {
        if nodes.len() < 2 {
            return nodes.first().copied();
        }
        let joined = self.node(cx);
        for node in nodes {
            self.link(cx, *node, joined);
        }
        Some(joined)
    }

    pub fn counter(&mut self, cx: BuildContext<'w>, bound: &'w Bound, span: Span) -> usize {
        let per = bound
            .per
            .as_ref()
            .map_or(vec![cx.frame.entry], |per| self.logic.cells_read(cx.frame, &per.root));
        self.graph.counters.push(Counter { bound, span, instance: cx.frame.instance, per });
        self.graph.counters.len() - 1
    }

    /// A callee's reads are for its own proof to check.
    pub fn read(
        &mut self,
        cx: BuildContext<'w>,
        at: NodeId,
        names: impl FnOnce() -> Vec<Spanned<String>>,
    ) {
        if cx.frame.instance == ROOT {
            self.graph.reads.extend(names().into_iter().map(|name| (at, name)));
        }
    }

    pub fn read_expr(&mut self, cx: BuildContext<'w>, at: NodeId, expr: Option<&Expr>) {
        self.read(cx, at, || expr.map(Expr::reads).unwrap_or_default());
    }
}
