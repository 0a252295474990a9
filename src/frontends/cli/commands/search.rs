use super::*;

/// Find text in a run's comments and transcripts
#[derive(Debug, clap::Args)]
#[command(override_usage = "wf search [OPTIONS] [ID] <QUERY>")]
pub(crate) struct Args {
    /// The run, by default the latest, and then a word or a phrase as one argument
    #[arg(value_name = "[ID] QUERY", required = true, num_args = 1..=2)]
    words: Vec<String>,
}

impl Args {
    pub(super) fn run(mut self, session: &Session) -> Result<Exit> {
        let (query, id) = (self.words.pop().unwrap_or_default(), self.words.pop());
        let found = match caller(id.as_deref())? {
            Some(caller) => caller.search(&query)?,
            None => session.open_run(id.as_deref())?.search(&query)?,
        };
        session.print(&found, plain(&found.to_string()));
        Ok(Exit::Success)
    }
}
