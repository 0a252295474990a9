//! The `wf` processes that `wf` itself starts, and the one that a step starts.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use super::view::say;
use super::{Cli, Command, Exit, Failure, GlobalFlags, Result, Session, trace};
use crate::host::secrets::KEY_VARIABLE;
use crate::host::{delivery, process};
use crate::runtime::executor::relay;
use crate::runtime::runner::WATCHDOG;
use crate::runtime::store::STEP_HAS_ENDED;
use crate::runtime::{background, remote, watch};

/// Carries out a hidden subcommand, if `args` start with one.
pub(super) fn run(args: &[OsString]) -> Option<ExitCode> {
    let (command, rest) = args.split_first()?;
    let ended = |result: Result<(), String>, code: u8| match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(reason) => {
            say(reason);
            code.into()
        }
    };
    Some(match (command.to_str()?, rest) {
        (WATCHDOG, [tag]) => {
            process::watch(&tag.to_string_lossy());
            ExitCode::SUCCESS
        }
        (process::CONFINE, _) => ended(process::exec_confined(rest), process::NOT_STARTED),
        (delivery::LANDER, [folder]) => {
            ended(delivery::land(folder.as_ref()).map_err(|it| it.to_string()), 1)
        }
        (remote::SESSION, [worker, closed @ ..]) => {
            u8::from(!remote::serve(&worker.to_string_lossy(), closed)).into()
        }
        (watch::TRIAL, []) => ended(watch::try_rule(), 1),
        (background::LAUNCHER, _) => match background::launch(rest) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => Failure::usage(format!("cannot start wf: {error}")).report(true).into(),
        },
        (background::DETACHED, _) => detached(args).unwrap_or_else(|it| it.report(true)).into(),
        _ => return None,
    })
}

fn detached(args: &[OsString]) -> Result<Exit> {
    let request = serde_json::from_reader(std::io::stdin().lock())
        .map_err(|error| Failure::usage(format!("cannot read the request: {error}")))?;
    let flags = GlobalFlags { json: true, ..GlobalFlags::parse_from(args) };
    trace::show(flags.verbose);
    let mut session = Session::new(&flags)?;
    session.is_detached = true;
    session.carry_out(request, false)
}

/// Passes a step's command about its own run on to the runner.
pub(super) fn forward(cli: &Cli, args: &[OsString]) -> Option<ExitCode> {
    let address = relay::address().filter(|_| cli.command.is_open_to_steps())?;
    // A command step may be a test that uses `wf` in a repository of its own.
    let store = || Session::new(&cli.flags).ok()?.store().ok()?.ids().ok();
    if std::env::var_os(KEY_VARIABLE).is_none() && store().is_some_and(|ids| !ids.is_empty()) {
        return None;
    }
    let args = args.iter().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let is_stream = matches!(cli.command, Command::Mcp(_));
    match relay::forward(&address, args, is_stream) {
        Ok(code) => Some(code.into()),
        Err(_) if is_stream => None,
        Err(_) => Some(Failure::usage(STEP_HAS_ENDED).report(cli.flags.json).into()),
    }
}
