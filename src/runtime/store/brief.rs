//! The Mission Brief of a run.

use super::{Result, Run, WriteBatch};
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
            self.refuse_if_ended("its brief was not changed")?;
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
        let mut before = Brief::default();
        self.with_brief(|kept, brief| {
            before = brief.clone();
            match author {
                Author::Person => kept.save(brief, &update),
                Author::Agent(task) => kept.apply(brief, &update, Some(task.id)),
                Author::Workflow => kept.apply(brief, &update, None),
            }
        })?;
        let by = match author {
            Author::Person => Some("The person".to_owned()),
            Author::Agent(task) => Some(format!("`{}`", task.step.trim_start_matches("agent/"))),
            Author::Workflow => None,
        };
        let mut events = Vec::new();
        for (field, text) in update.fields {
            let is_news =
                if update.append { !text.is_empty() } else { text != before.text(&field) };
            let (text, append) = (cut_after(&text, LONGEST_LOGGED, "…"), update.append);
            events.extend(is_news.then(|| Event::Brief { by: by.clone(), field, text, append }));
        }
        Ok(events)
    }

    /// Stores whatever `change` changes, and gives the brief as it then is.
    pub(super) fn with_brief(
        &self,
        change: impl FnOnce(&mut KeptEdits, &mut Brief),
    ) -> Result<Brief> {
        let before: (KeptEdits, Brief) = (self.get_or_default("kept")?, self.brief()?);
        // A text may be older than the knowledge that a part of it is a secret.
        let (mut kept, mut brief) = (SECRETS.mask_within(before.0.clone())?, Brief::default());
        let fields = before.1.fields().map(|(field, text)| (field.into(), SECRETS.mask(text)));
        brief.apply(&Update { fields: fields.collect(), append: false });
        change(&mut kept, &mut brief);
        self.put("kept", (kept != before.0).then_some(&kept))?;
        for (field, text) in brief.fields().filter(|(field, text)| before.1.text(field) != *text) {
            self.execute("INSERT OR REPLACE INTO brief VALUES (?1, ?2)", [field, text])?;
        }
        Ok(brief)
    }
}
