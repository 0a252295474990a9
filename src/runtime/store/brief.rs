//! The Mission Brief of a run.

use super::{Result, Run, WriteBatch};
use crate::engine::brief::{Brief, Update};
use crate::engine::machine::Event;

impl Run {
    pub fn brief(&self) -> Result<Brief> {
        let fields =
            self.rows("SELECT field, text FROM brief", |row| Ok((row.get(0)?, row.get(1)?)))?;
        let mut brief = Brief::default();
        brief.apply(&Update { fields, append: false });
        Ok(brief)
    }

    /// The person's edit, if the brief is still as they expect. Says whether it was.
    pub fn edit_brief(&self, update: &Update, expects: impl Fn(&Brief) -> bool) -> Result<bool> {
        self.atomically(|| {
            let may = expects(&self.brief()?);
            may.then(|| self.write_brief("The person", update)).transpose()?;
            Ok(may)
        })
    }

    pub(super) fn write_brief(&self, author: &str, update: &Update) -> Result<()> {
        self.learn_secrets()?;
        let fields: Vec<&str> = update.fields.iter().map(|(name, _)| name.as_str()).collect();
        let message = format!("{author} changed the brief: {}.", fields.join(", "));
        let events = &[Event::Note { message }];
        self.write(WriteBatch { brief: Some(update), events, ..WriteBatch::default() })
    }
}
