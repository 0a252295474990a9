//! Changes one setting in a file's text, and leaves every other character alone.

use std::collections::BTreeSet;

use super::{Config, Setting, quoted};
use crate::language::diagnostic::Span;
use crate::shared::text::normalize;

const MAX_BRACES_TRIED: usize = 32;

impl Config {
    /// Each edit is read back, and counts only if it has changed this setting and no other.
    pub fn with(&self, setting: &Setting) -> Option<Self> {
        let is_same =
            |other: &Setting| (&other.workflow, &other.key) == (&setting.workflow, &setting.key);
        let expected: BTreeSet<&Setting> =
            self.settings().filter(|other| !is_same(other)).chain([setting]).collect();
        let text = normalize(&self.text);
        let edits = match self.entries.iter().find(|entry| is_same(&entry.setting)) {
            Some(entry) if entry.setting == *setting => return Some(self.clone()),
            Some(entry) => vec![(entry.value.start..entry.value.end, quoted(&setting.value))],
            None => {
                let additions = self.additions(&text, setting).into_iter();
                additions.map(|(at, lines)| (at..at, lines)).collect()
            }
        };
        let line_end = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut edited = edits.into_iter().filter_map(|(range, new)| {
            let mut text = self.text.clone();
            let range = self.saved_offset(range.start)..self.saved_offset(range.end);
            text.replace_range(range, &new.replace('\n', line_end));
            Self::parse(&self.name, text).ok()
        });
        edited.find(|edited| edited.settings().collect::<BTreeSet<_>>() == expected)
    }

    /// Where a new line might go. A `}` may stand in a comment or a string, so several are offered.
    fn additions(&self, text: &str, setting: &Setting) -> Vec<(usize, String)> {
        let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let Some(name) = &setting.workflow else {
            return vec![(text.len(), format!("{newline}{setting}\n"))];
        };
        let block = self.blocks.iter().rfind(|block| block.value == *name).map(|block| block.span);
        let inside = self.entries.iter().filter(|it| it.setting.workflow == setting.workflow);
        let from = inside.map(|entry| entry.value).chain(block).map(|it: Span| it.end).max();
        let braces = from
            .into_iter()
            .flat_map(|from| text[from..].match_indices('}').map(move |(offset, _)| from + offset));
        let before_brace = braces.take(MAX_BRACES_TRIED).map(|brace| {
            let before = text[..brace].trim_end_matches([' ', '\t']);
            let newline = if before.ends_with('\n') { "" } else { "\n" };
            (before.len(), format!("{newline}    {setting}\n"))
        });
        let new_block = format!("{newline}\nworkflow {} {{\n    {setting}\n}}\n", quoted(name));
        before_brace.chain([(text.len(), new_block)]).collect()
    }

    /// Spans do not count a byte order mark or the carriage returns.
    fn saved_offset(&self, offset: usize) -> usize {
        let mut at =
            offset + if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        for (line_end, _) in self.text.match_indices("\r\n") {
            at += usize::from(line_end < at);
        }
        at
    }
}
