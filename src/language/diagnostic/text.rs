use std::ops::Range;

use super::{FileId, Span};

/// A string from a file that can still point at its own parts, although quotes, escapes and
/// indentation were taken out of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Text {
    pub value: String,
    pub span: Span,
    /// Pairs of (offset in `value`, offset in the file). The two advance together between pairs.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    /// Text that is the whole of `file`.
    pub fn whole(file: FileId, value: impl Into<String>) -> Self {
        let value = value.into();
        Self { span: Span::new(file, 0..value.len()), value, anchors: vec![(0, 0)] }
    }

    /// Text that was written as `raw`, at `span`.
    pub fn decoded(value: String, raw: &str, span: Span) -> Self {
        let anchors = match raw.find(&value) {
            Some(offset) => vec![(0, span.start + offset)],
            None => align(&value, raw, span.start),
        };
        Self { value, span, anchors }
    }

    /// A word that no file spells out, for which `span` is to blame.
    pub fn implied(value: &str, span: Span) -> Self {
        Self { value: value.to_owned(), span, anchors: Vec::new() }
    }

    /// Replaces ranges, which are in order. What is put in points at what it replaces.
    pub fn replaced(&self, replacements: &[(Range<usize>, &str)]) -> Self {
        let mut new = Self::implied("", self.span);
        let (mut kept_from, end) = (0, self.value.len());
        for (range, text) in replacements.iter().chain([&(end..end, "")]) {
            let first = self.anchors.partition_point(|(inner, _)| *inner <= kept_from);
            let within = self.anchors[first..].iter().map(|(inner, _)| *inner);
            for inner in [kept_from].into_iter().chain(within.take_while(|at| *at < range.start)) {
                new.anchors.push((new.value.len() + inner - kept_from, self.locate(inner)));
            }
            new.value += &self.value[kept_from..range.start];
            for character in text.chars() {
                new.anchors.push((new.value.len(), self.locate(range.start)));
                new.value.push(character);
            }
            kept_from = range.end;
        }
        new
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// Where a range of `value` stands in the file.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let start = self.locate(range.start);
        let end = if range.is_empty() { start } else { self.locate(range.end - 1) + 1 };
        Span::new(self.span.file, start..end.min(self.span.end).max(start))
    }

    fn locate(&self, offset: usize) -> usize {
        let after = self.anchors.partition_point(|(inner, _)| *inner <= offset);
        let found = after.checked_sub(1).map(|index| self.anchors[index]);
        found.map_or(self.span.start, |(inner, outer)| outer + offset - inner).min(self.span.end)
    }
}

/// Finds each visible character of `value` in `raw`, in order. One that was written as a numeric
/// escape is not there, and keeps its neighbour's place.
fn align(value: &str, raw: &str, base: usize) -> Vec<(usize, usize)> {
    let mut anchors: Vec<(usize, usize)> = Vec::new();
    let mut cursor = 0;
    for (offset, wanted) in value.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        let ahead = raw[cursor..].char_indices().filter(|(_, c)| !c.is_whitespace());
        let Some((skip, _)) = ahead.take(16).find(|(_, c)| *c == wanted) else { continue };
        let at = base + cursor + skip;
        if anchors.last().is_none_or(|(inner, outer)| outer + offset - inner != at) {
            anchors.push((offset, at));
        }
        cursor += skip + wanted.len_utf8();
    }
    anchors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_behind_escapes_and_indentation() {
        let raw = "\"\"\"\n    a == \\\"é\\\"\n    && typo\n    \"\"\"";
        let value = "a == \"é\"\n&& typo";
        let text = Text::decoded(value.into(), raw, Span::new(FileId(0), 0..raw.len()));
        let start = value.find("typo").unwrap();
        let span = text.span_of(start..start + 4);
        assert_eq!(&raw[span.start..span.end], "typo");
    }
}
