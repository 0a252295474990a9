//! A file for each page, and for each large part of one.

mod brief;
mod change_list;
mod changes;
mod comments;
mod conversation;
mod delivery;
mod graph;
mod headline;
mod log;
mod overview;
mod question;
mod run;
mod runs;
mod spending;
mod step;
mod step_row;
mod timeline;
mod tracker;
mod work;
mod workflows;

pub(super) use self::changes::{changes, round_text, whole_diff};
pub(super) use self::graph::graph;
pub(super) use self::log::LogQuery;
pub(super) use self::overview::overview;
pub(super) use self::run::RunView;
pub(super) use self::runs::runs;
pub(super) use self::spending::spending;
pub(super) use self::step::{step, step_text};
pub(super) use self::timeline::timeline;
pub(super) use self::workflows::{WorkflowQuery, workflows};
