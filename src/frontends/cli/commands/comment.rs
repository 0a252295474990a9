use super::*;
use crate::runtime::store::{Status, is_inside_step};
use crate::shared::text::normalize;

/// Send a message to a running or parked run, for its next agent step
#[derive(Debug, clap::Args)]
#[command(override_usage = "wf comment [OPTIONS] [ID] <TEXT>")]
pub(crate) struct Args {
    /// The run, by default the latest, and then the message as one argument
    #[arg(value_name = "[ID] TEXT", required = true, num_args = 1..=2)]
    words: Vec<String>,
}

impl Args {
    pub(super) fn run(mut self, session: &Session) -> Result<Exit> {
        if is_inside_step() {
            return Err(Failure::usage(
                "a comment is the person's own word, so it cannot be sent from inside a step",
            ));
        }
        let text = normalize(&self.words.pop().unwrap_or_default());
        let id = self.words.pop();
        if id.is_none() && session.store()?.ids()?.contains(&text) {
            return Err(Failure::usage(format!("`{text}` is a run; add the message after it")));
        }
        let run = session.open_run(id.as_deref())?;
        let number = session.comment(&run, &text, &TerminalProgress::plain())?;
        let label = number.map(|number| format!("comment:{number}"));
        let named = label.as_ref().map(|label| format!(", as {label}")).unwrap_or_default();
        say(format!("The next agent step of `{}` gets this{named}.", run.id));
        if run.summary()?.run_status.status != Status::Running {
            let status = format!("{} status {}", session.program, run.id);
            say(format!("The run is parked. To see how it goes on:\n  {status}"));
        }
        session.print_if_json(&json!({ "id": run.id, "label": label }));
        Ok(Exit::Success)
    }
}
