//! The Mission Brief of a run.

use super::{Result, Run, StoreError, WriteBatch};
use crate::engine::brief::{Brief, KeptEdits, Update};
use crate::engine::machine::{Event, Task};
use crate::host::secrets::SECRETS;
use crate::shared::text::cut_after;

/// In characters. It is more than a field holds, so that the log has what was cut off there.
const LONGEST_LOGGED: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) enum Author<'a> {
    Person,
    Agent(&'a Task),
    Workflow,
}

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
            let status = self.status()?.status;
            if status.is_final() {
                return Err(StoreError::Refused(format!(
                    "the run `{}` has already ended ({status}), so its brief was not changed",
                    self.id
                )));
            }
            let may = expects(&self.brief()?);
            may.then(|| self.write_brief(Author::Person, update)).transpose()?;
            Ok(may)
        })
    }

    pub(super) fn write_brief(&self, author: Author<'_>, update: &Update) -> Result<()> {
        self.learn_secrets()?;
        let events = &self.change_brief(author, update)?;
        self.write(WriteBatch { events, ..WriteBatch::default() })
    }

    /// Gives what the log is to say of it.
    pub(super) fn change_brief(&self, author: Author<'_>, update: &Update) -> Result<Vec<Event>> {
        let masked = |(field, text): &(String, String)| (field.clone(), SECRETS.mask(text));
        let update = Update { fields: update.fields.iter().map(masked).collect(), ..*update };
        let before = self.brief()?;
        let mut brief = before.clone();
        self.change_kept_edits(|kept| match author {
            Author::Person => kept.save(&mut brief, &update),
            Author::Agent(task) => {
                kept.release(task.id);
                kept.apply(&mut brief, &update);
            }
            Author::Workflow => kept.apply(&mut brief, &update),
        })?;
        let by = match author {
            Author::Person => Some("The person".to_owned()),
            Author::Agent(task) => Some(format!("`{}`", task.step.trim_start_matches("agent/"))),
            Author::Workflow => None,
        };
        let mut events = Vec::new();
        for (field, text) in update.fields {
            let sql = "INSERT OR REPLACE INTO brief VALUES (?1, ?2)";
            self.execute(sql, [&field, brief.text(&field)])?;
            let is_news =
                if update.append { !text.is_empty() } else { text != before.text(&field) };
            let (text, append) = (cut_after(&text, LONGEST_LOGGED, "…"), update.append);
            events.extend(is_news.then(|| Event::Brief { by: by.clone(), field, text, append }));
        }
        Ok(events)
    }

    pub(super) fn change_kept_edits(&self, change: impl FnOnce(&mut KeptEdits)) -> Result<()> {
        let before: KeptEdits = self.get_or_default("kept")?;
        let mut kept = before.clone();
        change(&mut kept);
        self.put("kept", (kept != before).then_some(&kept))
    }
}
