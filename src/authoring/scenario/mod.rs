//! Runs of the real machine in which no work is done: scenario tests, and what a dry run plays.

mod assertion;
mod catalog;
mod coverage;
mod data;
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

pub(crate) use catalog::Catalog;
pub(crate) use find::{
    discover, file_for, is_ours, is_scenario_file, names_beside, of_workflow, own_files, subject,
};
pub(crate) use grammar::FILE as GRAMMAR;
pub(crate) use playback::{Call, MAX_STEPS, Playback};
pub(crate) use reply::reply;
pub(crate) use report::Report;
pub(crate) use suite::{check_file, run_bases, run_file};
