use super::*;
use crate::engine::brief::Update;
use crate::frontends::cli::options::pair;

/// Show or edit a run's Mission Brief, also while the run is going
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
    /// Replace goal, done, open, clarifications, user_constraints, decisions or current_focus.
    /// No text clears the field
    #[arg(long, value_name = "FIELD=TEXT", value_parser = pair)]
    set: Vec<(String, String)>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let id = self.id.as_deref();
        let update = (!self.set.is_empty()).then(|| Update::checked(self.set));
        let brief = match (update.transpose().map_err(Failure::usage)?, caller(id)) {
            (None, Ok(Some(caller))) => caller.run.brief()?,
            (None, _) => session.open_run(id)?.brief()?,
            (Some(update), caller) => match caller? {
                Some(caller) => caller.update_brief(&update)?,
                None => {
                    let run = session.open_run(id)?;
                    session.edit_brief(&run, &update, |_| true, &TerminalProgress::plain())?;
                    run.brief()?
                }
            },
        };
        match brief.render() {
            _ if session.json => print_json(&brief),
            Some(text) => print(plain(&text)),
            None => say("The brief is empty. Fill a field with --set FIELD=TEXT."),
        }
        Ok(Exit::Success)
    }
}
