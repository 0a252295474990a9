use crate::frontends::cli::background::Detach;
use crate::frontends::cli::caps::CapFlags;
use crate::frontends::cli::viewer::person_only;
use crate::frontends::cli::{Exit, Failure, Session};
use crate::runtime::runner::{Answer, Resume};
use crate::shared::text::normalize;

/// Answer a run's question, and carry the run on
#[derive(Debug, clap::Args)]
pub(in crate::frontends::cli) struct Args {
    /// The run
    id: String,
    /// One of the question's choices
    choice: String,
    /// What you want to add, in your own words
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    text: String,
    /// Refuse the answer unless this is the open question
    #[arg(long, value_name = "ID")]
    question: Option<String>,
    /// Refuse the answer unless the open question is about this, such as a revision and its digest
    #[arg(long, value_name = "TEXT")]
    about: Option<String>,
    #[command(flatten)]
    caps: CapFlags,
    #[command(flatten)]
    pub background: Detach,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        person_only("answer a question")?;
        let answer = Answer {
            choice: self.choice,
            text: normalize(&self.text),
            question: self.question,
            about: self.about,
        };
        session.resume(
            &session.open_run(Some(&self.id))?,
            Resume { answer: Some(answer), caps: self.caps.read()?, ..Resume::default() },
        )
    }
}
