mod outcome;
mod queue;
mod reads;
mod requirement;
mod role;
mod state;
mod step;
mod table;
mod workflow;

pub(crate) use outcome::{CONTINUE, CONVERGED, DIVERGED, DONE, EXHAUSTED, FAIL, Fault};
pub(crate) use queue::Queue;
pub(crate) use requirement::{Place, Requirement, Target};
pub(crate) use role::{Patterns, Role};
pub(crate) use state::{Bound, Count, Route, State};
pub(crate) use step::*;
pub(crate) use table::{Cell, Column, Row, Table};
pub(crate) use workflow::{Extends, Let, NamedType, Namespace, Variable, Waiver, Workflow};
