//! Shows spans on standard error. Unless that is asked for, nothing is installed.

use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use super::view::say;

pub(super) fn show(verbose: bool) {
    let filter = match std::env::var("RUST_LOG") {
        _ if verbose => "wf=debug".to_owned(),
        Ok(filter) if !filter.is_empty() => filter,
        _ => return,
    };
    let targets: Targets = match filter.parse() {
        Ok(targets) => targets,
        Err(error) => return say(format!("warning: RUST_LOG is left out: {error}")),
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        // A build beside wf-temporal would have colours.
        .with_ansi(false)
        .with_span_events(FmtSpan::NEW | FmtSpan::CLOSE)
        // It would report a closed standard error there, and panic.
        .log_internal_errors(false);
    // A program that embeds `wf` keeps its own subscriber.
    let _ = tracing_subscriber::registry().with(lines).with(targets).try_init();
}
