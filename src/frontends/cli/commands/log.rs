use std::io::{self, Write};
use std::time::Duration;

use super::*;
use crate::runtime::store::{LoggedEvent, Run, Status};
use crate::runtime::timeline;

const POLL: Duration = Duration::from_millis(100);
const REMOTE_POLL: Duration = Duration::from_secs(2);

/// Show a run's states, steps, checks and routes
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
    /// Go on until the run stops, and exit with its code; with --json, print an object a line
    #[arg(long, short)]
    follow: bool,
    /// Add each step's duration, cost, result and files, and why each route was taken
    #[arg(long, conflicts_with = "follow")]
    why: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let viewer = RunViewer::of(session, self.id.as_deref())?;
        if self.follow {
            // A step would wait for itself.
            person_only("follow a run")?;
            return follow(&viewer, session);
        }
        if self.why {
            // It would show what a role hides.
            person_only("ask why")?;
            return explain(&viewer.run, session);
        }
        let (run, events) = (&viewer.run, viewer.events()?);
        if session.json {
            print_json(&json!({ "id": run.id, "events": events }));
            return Ok(Exit::Success);
        }
        events.iter().filter_map(text).for_each(print);
        if viewer.sees_all {
            say(format!(
                "\nTimes are UTC. Prompts, transcripts and command output are in {}, by task.",
                run.dir.join("tasks").display()
            ));
        }
        Ok(Exit::Success)
    }
}

fn text(logged: &LoggedEvent) -> Option<String> {
    let text = view::describe(&logged.event, true, console::colors_enabled())?;
    let clock = logged.time.get(11..19).unwrap_or_default();
    Some(format!("{clock} {}", text.replace('\n', "\n         ")))
}

fn explain(run: &Run, session: &Session) -> Result<Exit> {
    let events = run.events()?;
    if session.json {
        print_json(&json!({ "id": run.id, "events": events, "steps": run.steps()? }));
        return Ok(Exit::Success);
    }
    for visit in timeline::visits(run, events)? {
        print(view::why(run, &visit)?);
    }
    say("\nTimes are UTC.");
    Ok(Exit::Success)
}

fn follow(viewer: &RunViewer, session: &Session) -> Result<Exit> {
    let mut seen = 0;
    let summary = loop {
        // Asked first, so that the events below are all that led to it.
        let stopped = (!viewer.run.is_live()).then(|| viewer.summary()).transpose()?;
        for logged in viewer.run.events_in(seen + 1..=i64::MAX)? {
            seen = logged.seq;
            let line = if session.json { Some(json!(logged).to_string()) } else { text(&logged) };
            if line.is_some_and(|line| writeln!(io::stdout(), "{line}").is_err()) {
                return Ok(Exit::Success);
            }
        }
        match stopped {
            Some(summary) if summary.run_status.status != Status::Running => break summary,
            _ if viewer.run.folder().is_mirror() => {
                std::thread::sleep(REMOTE_POLL);
                session.refresh(Some(&viewer.run.id), &TerminalProgress::plain());
            }
            _ => std::thread::sleep(POLL),
        }
    };
    say(format!("\n{}", view::report(&summary, &session.program, &[], colour_on_stderr())));
    session.print_if_json(&summary);
    Ok(summary.run_status.status.into())
}
