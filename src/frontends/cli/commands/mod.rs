//! A file for each command. Its `Args` are its flags, and their comments its help.

mod answer;
mod apply;
mod brief;
mod cancel;
mod comment;
mod completions;
mod convert;
mod demo;
mod diff;
mod docs;
mod doctor;
mod eval;
mod explain;
mod fmt;
mod fork;
mod gc;
mod graph;
mod init;
mod lessons;
mod list;
mod log;
mod lsp;
mod man;
mod mcp;
mod resume;
mod run;
mod schema;
mod search;
mod status;
mod test;
mod ui;
mod upgrade;
mod validate;
mod watch;
mod worker;
mod workflows;

use serde_json::json;

use super::options::{Agents, CapFlags, Confinement, Detach, Settings};
use super::validation::{self, Validated};
use super::view::{self, TerminalProgress, colour_on_stderr, plain, print, print_json, say};
use super::viewer::{RunViewer, caller};
use super::{Exit, Failure, GlobalFlags, Result, Session};
use crate::runtime::person_only;

macro_rules! commands {
    ($($name:ident: $module:ident),*) => {
        #[derive(Debug, clap::Subcommand)]
        pub(super) enum Command {
            $($name($module::Args)),*
        }

        impl Command {
            pub fn run(self, session: &Session) -> Result<Exit> {
                match self { $(Self::$name(args) => args.run(session)),* }
            }
        }
    };
}

// In the order of `wf --help`.
commands! {
    Init: init, Doctor: doctor, Run: run, Resume: resume, Answer: answer, Cancel: cancel,
    Watch: watch, Worker: worker, Apply: apply, Status: status, List: list, Log: log, Ui: ui, Gc: gc, Brief: brief,
    Comment: comment, Lessons: lessons, Search: search, Workflows: workflows, Fork: fork,
    Upgrade: upgrade, Convert: convert, Validate: validate, Fmt: fmt, Docs: docs, Graph: graph,
    Explain: explain, Schema: schema, Test: test, Eval: eval, Diff: diff, Demo: demo, Mcp: mcp,
    Lsp: lsp, Completions: completions, Man: man
}

impl Command {
    pub fn is_open_to_steps(&self) -> bool {
        use Command::{Brief, Lessons, List, Log, Mcp, Search, Status};
        matches!(self, Brief(_) | Lessons(_) | List(_) | Log(_) | Mcp(_) | Search(_) | Status(_))
    }
}
