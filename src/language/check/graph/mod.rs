//! Every way that a run can go, as a graph whose edges test and write values.
//!
//! It mirrors the machine, with each callee laid out again at each `call`.

mod blocks;
mod build;
mod cycles;
mod liveness;
mod queue;
mod search;
mod states;
mod steps;
mod trace;

pub(super) use self::build::build;
pub(super) use self::cycles::Component;
pub(super) use self::search::{Order, Precision, Reachability};
pub(super) use self::trace::Trace;
use super::logic::{Bdd, CellId, Subject, SubjectId};
use crate::language::diagnostic::{Span, Spanned};
use crate::language::spec::{
    Bound, Call, DONE, Each, Queue, Route, State, Step, StepKind, Workflow,
};

pub(super) type NodeId = usize;
pub(super) type EdgeId = usize;

/// The instance of the workflow that is being checked, and the region outside every `each`.
pub(super) const ROOT: usize = 0;
pub(super) const START: NodeId = 0;

#[derive(Default)]
pub(super) struct Graph<'w> {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge<'w>>,
    pub instances: Vec<Instance<'w>>,
    pub counters: Vec<Counter<'w>>,
    /// Where the checked workflow reads a name.
    pub reads: Vec<(NodeId, Spanned<String>)>,
    /// Where the checked workflow has run out of routes for an outcome that is no fault.
    pub unrouted: Vec<(NodeId, &'w State, &'w str)>,
    /// Where the checked workflow ends.
    pub ends: Vec<NodeId>,
    /// How many regions there are: [`ROOT`], the body of each `each`, and the states of each `queue`.
    pub regions: usize,
    /// By node, for [`Order::Sweeps`].
    ranks: Option<Vec<usize>>,
}

#[derive(Default)]
pub(super) struct Node {
    pub region: usize,
    pub outgoing: Vec<EdgeId>,
    pub incoming: Vec<EdgeId>,
    /// The subjects that may still be tested before they are written, in order.
    pub live: Vec<SubjectId>,
}

pub(super) struct Instance<'w> {
    pub workflow: &'w Workflow,
    pub caller: Option<(usize, &'w Call)>,
}

/// A route's or a `converge`'s `max`.
pub(super) struct Counter<'w> {
    pub bound: &'w Bound,
    pub span: Span,
    pub instance: usize,
    /// Writing one of these may start a new count.
    pub per: Vec<CellId>,
}

#[derive(Clone)]
pub(super) struct Edge<'w> {
    pub from: NodeId,
    pub to: NodeId,
    pub instance: usize,
    pub kind: EdgeKind<'w>,
    pub lane: Lane,
    /// What must hold for it to be taken.
    pub guard: Bdd,
    pub sets: Vec<CellId>,
    pub unsets: Vec<CellId>,
    /// What holds once it has written.
    pub after: Bdd,
    /// Whether `guard` and `after` come from a check or a `set`, and not from a route or a `when`.
    pub inferred: bool,
    pub counter: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum EdgeKind<'w> {
    Plain,
    EnterState(&'w State),
    TakeRoute(&'w State, &'w Route, &'w str),
    /// The `when` of a step or a check has held.
    NotSkipped,
    EnterStep(&'w Step),
    LeaveStep(&'w Step, &'w str),
    /// All the items of an `each` at once: the region of its body, and its outcome.
    Items(&'w Each, usize, &'w str),
    /// All the items of a `queue` at once, and the region of their states.
    Queued(&'w Queue, usize),
}

/// An item's variables are its own, so some proofs go through an `each` and some go past it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lane {
    Main,
    IntoItems,
    AmongItems,
    PastItems,
}

impl Edge<'_> {
    pub fn writes(&self) -> impl Iterator<Item = CellId> {
        self.sets.iter().chain(&self.unsets).copied()
    }

    fn set(&mut self, cells: Vec<CellId>, after: Bdd) {
        (self.sets, self.after) = (cells, after);
    }

    pub fn overwrites(&self, subject: &Subject) -> bool {
        self.writes().any(|cell| subject.reads.contains(&cell))
    }

    /// Whether a run really goes this way.
    pub fn is_real(&self) -> bool {
        self.lane != Lane::PastItems
    }

    pub fn waits_for_person(&self) -> bool {
        let is_ask = |step: &Step| matches!(step.kind, StepKind::Ask(_));
        match self.kind {
            EdgeKind::LeaveStep(step, _) => is_ask(step),
            EdgeKind::Items(each, _, outcome) if outcome != DONE => {
                let mut sources =
                    each.steps.iter().filter(|step| step.outcomes().contains(outcome)).peekable();
                sources.peek().is_some() && sources.all(is_ask)
            }
            _ => false,
        }
    }
}
