use super::{Counter, Edge, EdgeKind, Graph, Instance, Lane, Node, NodeId, ROOT};
use crate::language::check::logic::{Bdd, CellId, Frame, Logic};
use crate::language::diagnostic::{Span, Spanned};
use crate::language::expr::Expr;
use crate::language::spec::{Bound, Fault, Workflow};

/// The work that one node stands for, which keeps a graph under 200,000 of them.
const NODE_WORK: usize = 20;

pub(super) struct Builder<'w, 'l> {
    pub graph: Graph<'w>,
    pub logic: &'l mut Logic<'w>,
    pub context: Context<'w>,
}

/// What the steps that are being laid out have around them.
#[derive(Clone, Copy)]
pub(super) struct Context<'w> {
    pub frame: Frame<'w>,
    pub region: usize,
    /// By [`Fault::ALL`]: whether anything can follow from that fault. If not, the run stops there,
    /// and goes on later by trying the same step.
    pub faults: [bool; 4],
    /// Whether a route may enter the state with some items of an `each` already done.
    pub resumed: bool,
    /// Whether these are the states of a queue's item, under which shared variables may change.
    pub is_queued: bool,
}

/// The nodes at which something has ended, each with its outcome.
pub(super) type Exits<'w> = Vec<(NodeId, &'w str)>;

pub(in crate::language::check) fn build<'w>(
    workflow: &'w Workflow,
    logic: &mut Logic<'w>,
) -> (Graph<'w>, Frame<'w>) {
    let instances = vec![Instance { workflow, caller: None }];
    let graph = Graph { instances, regions: 1, ..Graph::default() };
    let frame = Frame { workflow, instance: ROOT, entry: logic.new_cell() };
    let context =
        Context { frame, region: ROOT, faults: [false; 4], resumed: false, is_queued: false };
    let mut builder = Builder { graph, logic, context };
    let start = builder.node();
    for expr in [&workflow.goal, &workflow.base, &workflow.mirror] {
        builder.read_expr(start, expr.as_ref());
    }
    let ends = builder.workflow(start, Bdd::TRUE);
    builder.graph.ends = ends.into_iter().map(|(node, _)| node).collect();
    (builder.graph, frame)
}

impl Context<'_> {
    pub fn handles(&self, outcome: &str) -> bool {
        let mut faults = Fault::ALL.iter().zip(self.faults);
        faults.all(|(fault, is_handled)| is_handled || fault.name() != outcome)
    }
}

impl<'w> Builder<'w, '_> {
    pub fn within<T>(&mut self, context: Context<'w>, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let built = build(self);
        self.context = outer;
        built
    }

    pub fn cell(&mut self, name: &'w str) -> CellId {
        self.logic.cell(self.context.frame.instance, name)
    }

    pub fn node(&mut self) -> NodeId {
        self.logic.bdds.spend(NODE_WORK);
        self.graph.nodes.push(Node { region: self.context.region, ..Node::default() });
        self.graph.nodes.len() - 1
    }

    /// A plain edge, for the caller to fill in.
    pub fn link(&mut self, from: NodeId, to: NodeId) -> &mut Edge<'w> {
        let id = self.graph.edges.len();
        self.graph.nodes[from].outgoing.push(id);
        self.graph.nodes[to].incoming.push(id);
        self.graph.edges.push(Edge {
            from,
            to,
            instance: self.context.frame.instance,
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
    pub fn then(&mut self, from: NodeId, fill: impl FnOnce(&mut Edge<'w>)) -> NodeId {
        let to = self.node();
        fill(self.link(from, to));
        to
    }

    /// The nodes where a condition has held, and where it has not.
    pub fn branch(&mut self, at: NodeId, condition: &'w Expr, inferred: bool) -> (NodeId, NodeId) {
        self.read_expr(at, Some(condition));
        let holds = self.logic.condition(self.context.frame, Some(condition));
        let [yes, no] = [holds, self.logic.bdds.not(holds)]
            .map(|guard| self.then(at, |edge| (edge.guard, edge.inferred) = (guard, inferred)));
        (yes, no)
    }

    /// For a step or a check: the node where it runs, and the one where it is skipped.
    pub fn guarded(&mut self, at: NodeId, when: Option<&'w Expr>) -> (NodeId, Option<NodeId>) {
        let Some(when) = when else { return (at, None) };
        let (runs, skipped) = self.branch(at, when, false);
        self.graph.edges[self.graph.nodes[runs].incoming[0]].kind = EdgeKind::NotSkipped;
        (runs, Some(skipped))
    }

    pub fn join(&mut self, nodes: &[NodeId]) -> Option<NodeId> {
        if nodes.len() < 2 {
            return nodes.first().copied();
        }
        let joined = self.node();
        for node in nodes {
            self.link(*node, joined);
        }
        Some(joined)
    }

    pub fn counter(&mut self, bound: &'w Bound, span: Span) -> usize {
        let (frame, per) = (self.context.frame, bound.per.as_ref());
        let per = per.map_or(vec![frame.entry], |per| self.logic.cells_read(frame, &per.root));
        self.graph.counters.push(Counter { bound, span, instance: frame.instance, per });
        self.graph.counters.len() - 1
    }

    /// A callee's reads are for its own proof to check.
    pub fn read(&mut self, at: NodeId, names: impl FnOnce() -> Vec<Spanned<String>>) {
        if self.context.frame.instance == ROOT {
            self.graph.reads.extend(names().into_iter().map(|name| (at, name)));
        }
    }

    pub fn read_expr(&mut self, at: NodeId, expr: Option<&Expr>) {
        self.read(at, || expr.map(Expr::reads).unwrap_or_default());
    }
}
