//! A transcript or a command's output, a page at a time.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use maud::{Markup, html};
use serde::Deserialize;

use super::conversation::conversation;
use crate::frontends::web::link::Link;
use crate::host::agents::{TranscriptEntry, parse_transcript};

const PAGE_BYTES: u64 = 128 << 10;
/// How long a page gets while the person reads further up in it.
const MAX_GROWN_BYTES: u64 = 1 << 20;
/// How far a page's ends move to fall between lines.
const MAX_LINE_BYTES: u64 = 64 << 10;

#[derive(Deserialize)]
pub(in crate::frontends::web) struct LogQuery {
    /// An earlier call of the step's agent.
    pub call: Option<u32>,
    /// Where the page starts, in bytes. By default it ends with the file.
    pub at: Option<u64>,
    /// The same for a page that grows with the file.
    pub from: Option<u64>,
}

/// `page` shows this log, and `raw` is the file itself. An agent's is read as a conversation.
pub(super) fn log(
    file: &File,
    query: &LogQuery,
    is_agent: bool,
    page: &Link,
    raw: &Link,
) -> io::Result<Markup> {
    let size = file.metadata()?.len();
    let start = query.at.or(query.from).unwrap_or(size.saturating_sub(PAGE_BYTES)).min(size);
    let end = size.min(start + if query.from.is_some() { MAX_GROWN_BYTES } else { PAGE_BYTES });
    let text = lines_between(file, start..end, size)?;
    let starting = |offset: u64| page.clone().with("at", offset).at("log");
    let entries =
        if is_agent { parse_transcript(&text) } else { vec![TranscriptEntry::Printed(text)] };
    let has_events = entries.iter().any(|it| !matches!(it, TranscriptEntry::Printed(_)));
    let is_pinned = query.at.is_some() || query.from.is_some();
    Ok(html! {
        nav.pager aria-label="Parts of the log" {
            @if start > 0 { a href=(starting(0)) { "Start" } a href=(starting(start.saturating_sub(PAGE_BYTES))) { "Earlier" } }
            @if start > 0 || end < size { span.quiet { "kB " (start / 1000) " to " (end / 1000) " of " (size / 1000) } }
            @if end < size { a href=(starting(end)) { "Later" } }
            @if is_pinned { a #end href=(page) { "End" } }
            a href=(raw) { @if has_events { "The raw events" } @else { "All of it, as printed" } }
        }
        div.conversation tabindex="0" role="group" aria-label="The log" data-latest=(page)
            data-from-here=(page.clone().with("from", start)) data-has-end[end == size] { (conversation(&entries)) }
    })
}

/// The lines that begin in this part, so that consecutive pages lose and repeat none.
fn lines_between(file: &File, part: Range<u64>, size: u64) -> io::Result<String> {
    let read = |from: u64, to: u64| {
        let mut bytes = vec![0; (to.min(size).saturating_sub(from)) as usize];
        file.read_exact_at(&mut bytes, from).map(|()| bytes)
    };
    let boundary = |offset: u64| -> io::Result<u64> {
        let Some(before) = offset.checked_sub(1).filter(|_| offset < size) else {
            return Ok(offset.min(size));
        };
        let bytes = read(before, offset + MAX_LINE_BYTES)?;
        let after_newline = bytes.iter().position(|byte| *byte == b'\n');
        // Within a very long line, any place between two characters will do.
        let character = bytes.iter().skip(1).position(|byte| byte & 0xc0 != 0x80);
        Ok(offset + after_newline.or(character).unwrap_or(0) as u64)
    };
    Ok(String::from_utf8_lossy(&read(boundary(part.start)?, boundary(part.end)?)?).into_owned())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn consecutive_pages_are_the_whole_file_whatever_its_lines() {
        for text in ["需求 評審\n".repeat(30_000), "需".repeat(150_000), "\n".repeat(300_000)]
        {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            let size = text.len() as u64;
            let starts = (0..size).step_by(PAGE_BYTES as usize);
            let parts: Vec<String> =
                starts.map(|at| lines_between(&file, at..at + PAGE_BYTES, size).unwrap()).collect();
            assert!(parts.len() > 2 && parts.concat() == text);
            assert_eq!(parts[0].ends_with('\n'), text.contains('\n'));
        }
    }
}
