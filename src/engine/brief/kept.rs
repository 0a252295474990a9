//! What the person has saved in the brief stays there until an agent step has ended well with it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Brief, LONGEST_FIELD, Update};
use crate::engine::machine::TaskId;

const SINCE: &str = "Written since the person's edit:";

/// By field.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeptEdits(BTreeMap<String, KeptEdit>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct KeptEdit {
    text: String,
    /// The agent steps that have started since.
    given_to: Vec<TaskId>,
}

impl KeptEdits {
    /// Applies the person's own update.
    pub fn save(&mut self, brief: &mut Brief, update: &Update) {
        brief.apply(update);
        for (field, _) in &update.fields {
            let text = brief.text(field).trim().to_owned();
            self.0.insert(field.clone(), KeptEdit { text, given_to: Vec::new() });
        }
    }

    /// Applies that of the workflow, or of the agent step `by`. Where it would remove a text of the
    /// person's that its author has not seen, it goes below that.
    pub fn apply(&self, brief: &mut Brief, update: &Update, by: Option<TaskId>) {
        brief.apply(update);
        let both = |(field, theirs): &(String, String)| {
            let KeptEdit { text: mine, given_to } = self.0.get(field)?;
            let is_seen = by.is_some_and(|task| given_to.contains(&task));
            let has_room = mine.chars().count() + 2 * SINCE.len() < LONGEST_FIELD;
            let text = match theirs.trim() {
                _ if is_seen || brief.text(field).contains(mine) => return None,
                theirs if has_room && !theirs.is_empty() => format!("{mine}\n\n{SINCE}\n{theirs}"),
                _ => mine.clone(),
            };
            Some((field.clone(), text))
        };
        let fields = update.fields.iter().filter_map(both).collect();
        brief.apply(&Update { fields, append: false });
    }

    /// Puts back what an earlier step has replaced without getting to its end.
    pub fn give_to(&mut self, brief: &mut Brief, task: TaskId) {
        let fields = self.0.keys().map(|field| (field.clone(), brief.text(field).into())).collect();
        self.apply(brief, &Update { fields, append: false }, None);
        self.0.values_mut().for_each(|edit| edit.given_to.push(task));
    }

    /// This step has ended well.
    pub fn release(&mut self, task: TaskId) {
        self.0.retain(|_, edit| !edit.given_to.contains(&task));
    }
}
