//! What the person has saved in the brief stays there until an agent step has had it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Brief, Update};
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

    /// Applies anyone else's. Where it would remove the person's text, it goes below that.
    pub fn apply(&self, brief: &mut Brief, update: &Update) {
        brief.apply(update);
        let both = |(field, theirs): &(String, String)| {
            let mine = &self.0.get(field)?.text;
            let text = match theirs.trim() {
                _ if brief.text(field).contains(mine) => return None,
                "" => mine.clone(),
                theirs => format!("{mine}\n\n{SINCE}\n{theirs}"),
            };
            Some((field.clone(), text))
        };
        let fields = update.fields.iter().filter_map(both).collect();
        brief.apply(&Update { fields, append: false });
    }

    pub fn give_to(&mut self, task: TaskId) {
        self.0.values_mut().for_each(|edit| edit.given_to.push(task));
    }

    /// This step has shown that it is at work with what it was given.
    pub fn release(&mut self, task: TaskId) {
        self.0.retain(|_, edit| !edit.given_to.contains(&task));
    }
}
