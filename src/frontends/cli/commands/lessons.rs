use super::*;
use crate::runtime::store::Caller;

/// Show the lessons that a run's agents have passed on
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
    /// Pass a lesson on, from inside an agent step
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    add: Vec<String>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let caller = caller(self.id.as_deref())?;
        if !self.add.is_empty() {
            caller.map_or_else(Caller::find, Ok)?.add_lessons(&self.add)?;
            session.print_if_json(&json!({ "added": self.add }));
            return Ok(Exit::Success);
        }
        let lessons = match caller {
            Some(caller) => caller.lessons()?,
            None => session.open_run(self.id.as_deref())?.lessons()?,
        };
        if session.json {
            print_json(&json!({ "lessons": lessons }));
        } else if lessons.is_empty() {
            say("There are no lessons yet.");
        } else {
            lessons.iter().for_each(|lesson| print(plain(&lesson.to_string())));
        }
        Ok(Exit::Success)
    }
}
