//! What a call has spent, by the program's record of its conversation.
//!
//! A program that is cut off prints no totals, but has recorded each reply of the model.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Home;
use crate::shared::Usage;

/// Gives the id and the usage of the reply that a line records. A reply may have several lines.
type ReadReply = fn(&Value) -> Option<(String, Usage)>;

pub(in crate::host::agents) struct Meter {
    read: ReadReply,
    earlier: BTreeMap<String, Usage>,
}

impl Meter {
    pub fn start(home: &Home, read: ReadReply) -> Self {
        Meter { read, earlier: replies(home, read) }
    }

    pub fn spent(&self, home: &Home) -> Option<Usage> {
        let all = replies(home, self.read).into_iter();
        let new = all.filter(|(id, _)| !self.earlier.contains_key(id));
        new.map(|(_, usage)| usage).reduce(Usage::plus)
    }
}

fn replies(home: &Home, read: ReadReply) -> BTreeMap<String, Usage> {
    let mut replies = BTreeMap::new();
    let mut on_line =
        |line: &[u8]| replies.extend(read(&serde_json::from_slice(line).unwrap_or_default()));
    if let Some((folder, _)) = &home.conversation
        && let Err(cause) = folder.read_lines(&mut on_line)
    {
        tracing::warn!("cannot read what the conversation spent: {cause}");
    }
    replies
}
