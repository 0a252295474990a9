use std::collections::VecDeque;
use std::ops::Range;

/// Stands on both sides of the number of a passage.
const MARK: char = '\u{1}';

/// A template with a number in place of each passage of plain text. The parser is slow on text, and
/// needs only the blanks, braces and backslashes beside a tag.
#[derive(Default)]
pub(super) struct Skeleton<'t> {
    pub source: String,
    /// The tags that become elements of the tree, in reading order.
    pub elements: VecDeque<Range<usize>>,
    passages: Vec<&'t str>,
    /// Where each tag starts in `source`, and where it stands in the template.
    tags: Vec<(usize, Range<usize>)>,
}

impl<'t> Skeleton<'t> {
    pub fn push_text(&mut self, text: &'t str) {
        let matters = |c: char| c.is_whitespace() || matches!(c, '\\' | '{' | '}');
        let rest = text.trim_start_matches(matters);
        let passage = rest.trim_end_matches(matters);
        self.source += &text[..text.len() - rest.len()];
        if !passage.is_empty() {
            self.source +=
                &format!("{MARK}{}{MARK}{}", self.passages.len(), &rest[passage.len()..]);
            self.passages.push(passage);
        }
    }

    pub fn push_tag(&mut self, tag: &str, location: Range<usize>) {
        self.tags.push((self.source.len(), location));
        self.source += tag;
    }

    /// Puts the passages back into a piece of `source`.
    pub fn restore(&self, piece: &str) -> String {
        let passage = |number: &str| self.passages.get(number.parse::<usize>().ok()?).copied();
        let parts = piece.split(MARK).enumerate();
        parts.map(|(at, part)| passage(part).filter(|_| at % 2 == 1).unwrap_or(part)).collect()
    }

    /// The place in the template of the last tag that starts by this line and column of `source`.
    pub fn tag_at(&self, (line, column): (usize, usize)) -> Range<usize> {
        let lines = self.source.split_inclusive('\n').take(line.saturating_sub(1));
        let start: usize = lines.map(str::len).sum();
        let along = self.source[start..].chars().take(column.saturating_sub(1));
        let at = start + along.map(char::len_utf8).sum::<usize>();
        let tag = self.tags.iter().rfind(|(start, _)| *start <= at);
        tag.map_or(0..0, |(_, location)| location.clone())
    }
}
