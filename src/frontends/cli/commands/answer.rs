use super::*;
use crate::runtime::{Answer, Request};

/// Answer a run's question, and carry the run on
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run
    id: String,
    /// One of the question's choices
    choice: String,
    /// What you want to add, in your own words
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    text: String,
    /// Answer this question, and not the first; refused unless it is open
    #[arg(long, value_name = "ID")]
    question: Option<String>,
    /// Answer the open question that is about this, such as an issue or a revision; refused if none is
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    #[command(flatten)]
    caps: CapFlags,
    #[command(flatten)]
    background: Detach,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let Args { id, choice, text, question, about, caps, background } = self;
        let answer = Answer { choice, text, question, about };
        session.carry_out(Request::Answer { id, answer, caps: caps.choices() }, background.detach)
    }
}
