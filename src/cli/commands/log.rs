use serde_json::json;

use crate::cli::onlooker::Onlooker;
use crate::cli::view::{describe, print, print_json, say};
use crate::cli::{Exit, Failure, Session};

/// Show a run's states, steps, checks and routes
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let onlooker = Onlooker::of(session, self.id.as_deref())?;
        let (run, events) = (&onlooker.run, onlooker.events()?);
        if session.json {
            print_json(&json!({ "id": run.id, "events": events }));
            return Ok(Exit::Success);
        }
        for logged in events {
            if let Some(text) = describe(&logged.event, true, console::colors_enabled()) {
                let clock = logged.time.get(11..19).unwrap_or_default();
                print(format!("{clock} {}", text.replace('\n', "\n         ")));
            }
        }
        if onlooker.sees_all {
            say(format!(
                "\nTimes are UTC. Prompts, transcripts and command output are in {}, by task.",
                run.dir.join("tasks").display()
            ));
        }
        Ok(Exit::Success)
    }
}
