//! A unified diff, file by file and with line numbers.

use std::time::Duration;

use maud::{Markup, html};
use similar::{ChangeTag, TextDiff};

use crate::frontends::web::link::Link;
use crate::shared::text::{is_unsafe_to_show, pluralize};

/// Browsers grow slow with more, and the whole is a link away.
const MAX_FILES: usize = 1000;
const MAX_LINES: usize = 5000;
/// Where there are several, so that a lock file does not crowd out the rest.
const MAX_LINES_PER_FILE: usize = 500;
const MAX_LINE_CHARS: usize = 1000;

#[derive(Default)]
struct File<'a> {
    name: &'a str,
    /// Whether it is new or deleted, or why it has no lines.
    tags: Vec<&'a str>,
    lines: Vec<Line<'a>>,
    omitted: u64,
    added: u64,
    removed: u64,
}

struct Line<'a> {
    class: &'static str,
    numbers: [Option<u64>; 2],
    text: &'a str,
}

/// `raw` leads to the same as plain text. The `folded` files come last.
pub(in crate::frontends::web) fn diff(patch: &str, raw: &Link, folded: &[&str]) -> Markup {
    let mut files = parse(patch);
    files.sort_by_key(|file| folded.contains(&file.name));
    html! {
        @for (at, file) in files.iter().take(MAX_FILES).enumerate() {
            @let has_crlf_alone = file.lines.iter().all(|line| line.class == "hunk" || line.text.ends_with('\r'));
            details.file id={ "file-" (at) } open[!folded.contains(&file.name)] {
                summary {
                    span.name { (escape_invisible(file.name)) }
                    @for tag in &file.tags { span.tag { (escape_invisible(tag)) } }
                    @if file.added + file.removed > 0 { span.added { "+" (file.added) } span.removed { "−" (file.removed) } }
                }
                table.diff {
                    @for Line { class, numbers, text } in &file.lines {
                        tr class=(class) {
                            @for number in numbers { td.number { @if let Some(number) = number { (number) } } }
                            @match text.strip_suffix('\r') {
                                Some(text) => td { (escape_invisible(text)) @if !has_crlf_alone { span.tag { "CR" } } },
                                None => td { (escape_invisible(text)) },
                            }
                        }
                    }
                    @if file.omitted > 0 { tr.hunk { td colspan="3" { "Left out here: " (pluralize(file.omitted, "line")) } } }
                }
            }
        }
        p.quiet {
            @if files.len() > MAX_FILES { "Left out here: " (pluralize((files.len() - MAX_FILES) as u64, "file")) ". " }
            a href=(raw) { "The whole diff as plain text" }
        }
    }
}

/// One piece of a file in place of another. Nothing says on which lines they stand.
pub(in crate::frontends::web) fn replacement(old: &str, new: &str) -> Markup {
    // Past the timeout the diff is only coarser.
    let lines = TextDiff::configure().timeout(Duration::from_millis(50)).diff_lines(old, new);
    html! {
        table.diff {
            @for line in lines.iter_all_changes() {
                tr.added[line.tag() == ChangeTag::Insert].removed[line.tag() == ChangeTag::Delete] {
                    td { (line.tag()) (escape_invisible(line.value().trim_end_matches(['\r', '\n']))) }
                }
            }
        }
    }
}

fn parse(patch: &str) -> Vec<File<'_>> {
    let (mut files, mut next, mut remaining) = (Vec::<File>::new(), None::<[u64; 2]>, MAX_LINES);
    let max = if patch.contains("\ndiff --git ") { MAX_LINES_PER_FILE } else { MAX_LINES };
    for text in patch.split('\n') {
        if let Some(names) = text.strip_prefix("diff --git ") {
            files.push(File { name: name(names), ..File::default() });
            next = None;
            continue;
        }
        let Some(file) = files.last_mut() else { continue };
        let (class, sides) = match (text.bytes().next(), next) {
            (Some(b'@'), _) if text.starts_with("@@ ") => {
                next = hunk_starts(text);
                ("hunk", [false, false])
            }
            (_, None) => {
                file.tags.extend(tag(text));
                continue;
            }
            (Some(b'+'), _) => ("added", [false, true]),
            (Some(b'-'), _) => ("removed", [true, false]),
            (Some(b' '), _) => ("same", [true, true]),
            (None, _) => continue,
            _ => ("hunk", [false, false]),
        };
        let numbers = [0, 1].map(|side| {
            let number = next.as_mut().filter(|_| sides[side])?.get_mut(side)?;
            Some(std::mem::replace(number, number.saturating_add(1)))
        });
        file.added += u64::from(class == "added");
        file.removed += u64::from(class == "removed");
        if remaining > 0 && file.lines.len() < max {
            remaining -= 1;
            file.lines.push(Line { class, numbers, text });
        } else {
            file.omitted += 1;
        }
    }
    files
}

/// From `a/NAME b/NAME`. No diff of ours has a rename, so the halves are equal.
fn name(both: &str) -> &str {
    let first = both.get(..both.len() / 2).unwrap_or(both);
    first.trim_matches('"').strip_prefix("a/").unwrap_or(first)
}

/// From `@@ -OLD,N +NEW,N @@`.
fn hunk_starts(hunk: &str) -> Option<[u64; 2]> {
    let mut sides =
        hunk.split(' ').skip(1).map(|side| side.get(1..)?.split(',').next()?.parse().ok());
    Some([sides.next()??, sides.next()??])
}

fn tag(header: &str) -> Option<&'static str> {
    let known = [
        ("new file", "new"),
        ("deleted file", "deleted"),
        ("new mode", "mode changed"),
        ("Binary files", "binary"),
        ("GIT binary patch", "binary"),
        ("The change is too large", "too large to show"),
    ];
    known.into_iter().find(|(start, _)| header.starts_with(start)).map(|(_, tag)| tag)
}

/// Whoever reads a change must see the characters that would hide or reorder a part of it.
fn escape_invisible(line: &str) -> String {
    let mut shown = String::new();
    for (at, c) in line.chars().enumerate() {
        match c {
            _ if at == MAX_LINE_CHARS => return shown + "…",
            _ if is_unsafe_to_show(c) => shown.extend(c.escape_unicode()),
            _ => shown.push(c),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_and_none_is_taken_for_a_header() {
        let patch = "diff --git a/b c b/b c\nnew file mode 100644\n--- /dev/null\n+++ b/b c\n\
                     @@ -7,2 +9,2 @@\n same\n--- gone\n+++ come\n+diff --git a/x b/x\n";
        let files = parse(patch);
        let [file] = files.as_slice() else { panic!("{} files", files.len()) };
        assert_eq!(
            (file.name, &file.tags[..], file.added, file.removed),
            ("b c", &["new"][..], 2, 1)
        );
        let numbers: Vec<_> = file.lines.iter().skip(1).map(|line| line.numbers).collect();
        assert_eq!(
            numbers,
            [[Some(7), Some(9)], [Some(8), None], [None, Some(10)], [None, Some(11)]]
        );
    }

    #[test]
    fn characters_that_reorder_text_are_spelt_out() {
        assert_eq!(escape_invisible("a\u{202e}\tb\x1b"), "a\\u{202e}\tb\\u{1b}");
    }
}
