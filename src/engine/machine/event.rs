use serde::{Deserialize, Serialize};

use super::{Fact, Lookup, PassedOver, TaskId};
use crate::shared::Usage;

/// One line of a run's history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Event {
    /// A state was entered.
    State {
        workflow: String,
        state: String,
        /// It belongs to a workflow that another has called.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        called: bool,
    },
    /// What follows is of this item of a `queue`, which was last in `state`, if it has entered one.
    Item {
        name: String,
        state: Option<String>,
    },
    /// Work was handed out.
    Started {
        task: TaskId,
        step: String,
        state: String,
        item: Option<String>,
        /// The innermost check that the step is part of.
        check: Option<String>,
    },
    /// A try of an agent step was not good enough, and another follows.
    Retry {
        task: Option<TaskId>,
        step: String,
        item: Option<String>,
        reason: String,
    },
    Ended {
        /// There is none for a step that only holds others, or that needs no outside work.
        task: Option<TaskId>,
        step: String,
        item: Option<String>,
        outcome: String,
        message: String,
    },
    Check {
        name: String,
        passed: bool,
        why: String,
    },
    Converge {
        measure: i64,
        previous: Option<i64>,
        count: u32,
        max: u32,
        outcome: String,
    },
    /// `index` counts the routes of `from`, from 0. `count` is how often one with `max` has matched.
    Route {
        workflow: String,
        from: String,
        outcome: String,
        to: String,
        index: usize,
        when: Option<String>,
        count: Option<(u32, u32)>,
        /// What `when` compared.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        facts: Vec<Fact>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        passed_over: Vec<PassedOver>,
    },
    Row(Lookup),
    /// A result came for a step that had already ended, and was ignored.
    Late {
        task: TaskId,
    },
    /// A call of an agent has ended. There is no `usage` if the agent reported none.
    #[serde(rename = "spent")]
    CallEnded {
        task: TaskId,
        step: String,
        item: Option<String>,
        usage: Option<Usage>,
    },
    /// `text` was written to a field of the Mission Brief, by the workflow if `by` names nobody.
    Brief {
        by: Option<String>,
        field: String,
        text: String,
        append: bool,
    },
    /// The run has ended or was interrupted.
    Stopped {
        status: String,
        message: String,
    },
    /// Something that happened to the run from outside the workflow.
    Note {
        message: String,
    },
}
