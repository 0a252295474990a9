//! The command line. Data goes to standard output, and progress to standard error.

mod commands;
mod dry_run;
mod exit;
mod internal;
mod options;
mod revision;
mod session;
mod setup;
mod trace;
mod validation;
mod view;
mod viewer;
mod watch_demo;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use self::commands::Command;
use self::exit::{Exit, Failure};
use self::session::Session;
use crate::runtime::executor::relay;

type Result<T, E = Failure> = std::result::Result<T, E>;

/// Runs coding-agent processes from KDL or YAML files.
#[derive(Debug, Parser)]
#[command(name = "wf", version, max_term_width = 100, after_help = exit::HELP)]
struct Cli {
    #[command(flatten)]
    flags: GlobalFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Default, Parser)]
struct GlobalFlags {
    /// Work as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR", display_order = 900)]
    directory: Option<PathBuf>,
    /// Print the result as JSON on standard output
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    /// Trace each run, state and step on standard error
    #[arg(long, short, global = true, display_order = 902)]
    verbose: bool,
}

/// Runs the `wf` command with these arguments, of which the first is the program's name.
///
/// While a workflow runs, the current executable is started once more to watch over its processes,
/// so a program that calls this must pass on its own arguments unchanged.
pub fn main(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let mut args: Vec<OsString> = args.into_iter().collect();
    if let Some(code) = internal::run(args.get(1..).unwrap_or_default()) {
        return code;
    }
    let is_for_step = args.get(1).is_some_and(|word| word == relay::FOR_STEP);
    if is_for_step {
        args.remove(1);
    }
    let mut cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(error) => return exit::usage(&error, args.iter().any(|arg| arg == "--json")).into(),
    };
    if is_for_step {
        cli.flags.directory = None;
        if !cli.command.is_open_to_steps() {
            let failure = Failure::usage("a step cannot have its run do that");
            return failure.report(cli.flags.json).into();
        }
    } else if let Some(code) = internal::forward(&cli, &args) {
        return code;
    }
    trace::show(cli.flags.verbose);
    let exit = Session::new(&cli.flags).and_then(|session| cli.command.run(&session));
    exit.unwrap_or_else(|failure| failure.report(cli.flags.json)).into()
}
