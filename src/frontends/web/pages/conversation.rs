//! What an agent said, ran and edited.

use maud::{Markup, html};

use crate::frontends::web::html::{preformatted, replacement};
use crate::host::agents::TranscriptEntry;
use crate::shared::text::{one_line, plain};

/// A longer edit is folded.
const MAX_OPEN_LINES: usize = 40;

pub(super) fn conversation(entries: &[TranscriptEntry]) -> Markup {
    html! {
        @for entry in entries {
            @match entry {
                TranscriptEntry::Words(text) => p.lines { (plain(text).trim()) },
                TranscriptEntry::Command(text) => pre.block.command { (plain(text).trim()) },
                TranscriptEntry::Edit { file, old, new } => (edit(file, old, new)),
                TranscriptEntry::Call { tool, input } => details.call {
                    summary { strong { (one_line(tool, 80)) } " " span.subject { (one_line(input, 120)) } }
                    (preformatted(input))
                },
                TranscriptEntry::Output(text) => details.output { summary { span.subject { (one_line(text, 120)) } } (preformatted(text)) },
                TranscriptEntry::Printed(text) => (preformatted(text)),
            }
        }
    }
}

fn edit(file: &str, old: &str, new: &str) -> Markup {
    let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
    html! {
        details.file.edit open[old.lines().count() + new.lines().count() <= MAX_OPEN_LINES] {
            summary { strong { "Edit" } " " span.name { (one_line(name, 200)) } " " span.subject { (one_line(folder, 300)) } }
            (replacement(old, new))
        }
    }
}
