//! Runs of the real machine in which no work is done: scenario tests, and dry runs.

mod assertion;
mod catalog;
mod coverage;
mod data;
mod dry_run;
mod find;
mod grammar;
mod harness;
mod inherited;
mod load;
mod matcher;
mod playback;
mod reply;
mod report;
mod script;
mod suite;

pub(crate) use dry_run::DryRun;
pub(crate) use find::{beside, discover, is_scenario_file, of_workflow, own_files};
pub(crate) use grammar::FILE as GRAMMAR;
pub(crate) use report::Report;
pub(crate) use suite::{run_bases, run_file};
