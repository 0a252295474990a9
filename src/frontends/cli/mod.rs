//! The command line. Data goes to standard output, and progress to standard error.

mod commands;
mod dry_run;
mod exit;
mod helpers;
mod options;
mod revision;
mod session;
mod setup;
mod trace;
mod validation;
mod view;
mod viewer;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::commands::*;
use self::exit::{Exit, Failure};
use self::session::Session;
use crate::runtime::executor::relay;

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

#[derive(Debug, Subcommand)]
enum Command {
    Init(init::Args),
    Doctor(doctor::Args),
    Run(run::Args),
    Resume(resume::Args),
    Answer(answer::Args),
    Cancel(cancel::Args),
    Apply(apply::Args),
    Status(status::Args),
    List(list::Args),
    Log(log::Args),
    Ui(ui::Args),
    Gc(gc::Args),
    Brief(brief::Args),
    Comment(comment::Args),
    Lessons(lessons::Args),
    Search(search::Args),
    Workflows(workflows::Args),
    Fork(fork::Args),
    Upgrade(upgrade::Args),
    Convert(convert::Args),
    Validate(validate::Args),
    Docs(docs::Args),
    Graph(graph::Args),
    Explain(explain::Args),
    Schema(schema::Args),
    Test(test::Args),
    Eval(eval::Args),
    Diff(diff::Args),
    Demo(demo::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
}

impl Command {
    fn is_open_to_steps(&self) -> bool {
        use Command::{Brief, Lessons, List, Log, Mcp, Search, Status};
        matches!(self, Brief(_) | Lessons(_) | List(_) | Log(_) | Mcp(_) | Search(_) | Status(_))
    }
}

/// Runs the `wf` command with these arguments, of which the first is the program's name.
///
/// While a workflow runs, the current executable is started once more to watch over its processes,
/// so a program that calls this must pass on its own arguments unchanged.
pub fn main(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let mut args: Vec<OsString> = args.into_iter().collect();
    if let Some(code) = helpers::run(args.get(1..).unwrap_or_default()) {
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
            return Failure::usage("a step cannot have its run do that")
                .report(cli.flags.json)
                .into();
        }
    } else if let Some(code) = helpers::forward(&cli, &args) {
        return code;
    }
    trace::show(cli.flags.verbose);
    dispatch(cli.command, &cli.flags)
        .unwrap_or_else(|failure| failure.report(cli.flags.json))
        .into()
}

fn dispatch(command: Command, flags: &GlobalFlags) -> Result<Exit, Failure> {
    let session = Session::new(flags)?;
    match command {
        Command::Init(args) => args.run(&session),
        Command::Doctor(args) => args.run(&session),
        Command::Completions(args) => args.run(),
        Command::Run(args) => args.run(&session),
        Command::Resume(args) => args.run(&session),
        Command::Answer(args) => args.run(&session),
        Command::Cancel(args) => args.run(&session),
        Command::Apply(args) => args.run(&session),
        Command::Status(args) => args.run(&session),
        Command::List(args) => args.run(&session),
        Command::Log(args) => args.run(&session),
        Command::Ui(args) => args.run(&session),
        Command::Gc(args) => args.run(&session),
        Command::Brief(args) => args.run(&session),
        Command::Comment(args) => args.run(&session),
        Command::Lessons(args) => args.run(&session),
        Command::Search(args) => args.run(&session),
        Command::Workflows(args) => args.run(&session),
        Command::Mcp(args) => args.run(&session),
        Command::Fork(args) => args.run(&session),
        Command::Upgrade(args) => args.run(&session),
        Command::Convert(args) => args.run(&session),
        Command::Validate(args) => args.run(&session),
        Command::Docs(args) => args.run(&session),
        Command::Graph(args) => args.run(&session),
        Command::Explain(args) => args.run(&session),
        Command::Schema(args) => args.run(),
        Command::Test(args) => args.run(&session),
        Command::Eval(args) => args.run(&session),
        Command::Diff(args) => args.run(&session),
        Command::Demo(args) => args.run(&session),
    }
}
