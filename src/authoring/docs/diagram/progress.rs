//! A way through a diagram, marked on its boxes and arrows.

use super::Diagram;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Progress {
    /// How often a route has led here.
    pub arrivals: u32,
    pub is_visited: bool,
    pub is_current: bool,
}

impl Progress {
    /// For a box that stands for several.
    pub fn of_all(marks: impl Iterator<Item = Progress>) -> Self {
        marks.fold(Self::default(), |all, progress| Self {
            arrivals: 0,
            is_visited: all.is_visited || progress.is_visited,
            is_current: all.is_current || progress.is_current,
        })
    }

    pub fn class(self) -> &'static str {
        match self {
            Self { is_current: true, .. } => " wf-visited wf-current",
            Self { is_visited: true, .. } => " wf-visited",
            _ => "",
        }
    }
}

impl Diagram {
    /// Notes that the routes between two states were taken. Names that it lacks change nothing.
    pub fn mark_taken(&mut self, from: &str, to: &str, times: u32) {
        let (Some(from), Some(to)) = (self.state(from), self.state(to)) else { return };
        self.enter(from);
        self.enter(to);
        self.nodes[to].progress.arrivals += times;
        let between = self.edges.iter_mut().filter(|edge| (edge.from, edge.to) == (from, to));
        between.for_each(|edge| edge.is_taken = true);
    }

    /// For a state that no route has led to or from yet, as with that of a queue.
    pub fn mark_entered(&mut self, state: &str) {
        self.state(state).into_iter().for_each(|at| self.enter(at));
    }

    /// Marks the current state, and gives its group.
    pub fn mark_current(&mut self, state: &str) -> Option<usize> {
        let at = self.state(state)?;
        self.enter(at);
        self.nodes[at].progress.is_current = true;
        Some(self.nodes[at].group)
    }

    /// The first arrow is the one from the start, by which every way begins.
    fn enter(&mut self, at: usize) {
        if !std::mem::replace(&mut self.edges[0].is_taken, true) {
            self.nodes[0].progress.is_visited = true;
            self.nodes[self.edges[0].to].progress.arrivals += 1;
        }
        self.nodes[at].progress.is_visited = true;
    }

    fn state(&self, name: &str) -> Option<usize> {
        self.nodes.iter().skip(1).position(|node| node.name == name).map(|at| at + 1)
    }
}
