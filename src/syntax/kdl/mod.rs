//! KDL text to nodes.

mod scan;

use kdl::{KdlDocument, KdlEntry, KdlError, KdlNode, KdlValue};

use super::{Node, Prop};
use crate::diagnostic::{Code, FileId, Problem, Span, Spanned, Text};

pub(super) fn read(file: FileId, text: &str, problems: &mut Vec<Problem>) -> Option<Vec<Node>> {
    let scanned = scan::scan(file, text).map_err(|problem| problems.push(*problem)).ok()?;
    let mut reader = Reader { file, text, mended: Vec::new() };
    if scanned.slips.is_empty()
        && let Ok(document) = KdlDocument::parse_v2(&scanned.text)
    {
        return Some(reader.nodes(&document, problems));
    }
    if let Ok(document) = KdlDocument::parse_v1(&scanned.text) {
        let span = scanned.slips.first().map_or(Span::new(file, 0..0), |slip| slip.span);
        problems.push(
            Problem::new(Code::OldSyntax, span, "this file is KDL 1")
                .help("KDL 2 writes `#true`, `#false`, `#null`, `#\"raw\"#`, and `\"\"\"` around several lines"),
        );
        return Some(reader.nodes(&document, problems));
    }
    // Each slip is reported, then read as the word that it is, so that the rest is checked too.
    let mut mended = scanned.text;
    for slip in scanned.slips {
        mended.replace_range(
            slip.span.start..slip.span.end,
            &"x".repeat(slip.span.end - slip.span.start),
        );
        reader.mended.push(slip.span.start);
        problems.push(slip);
    }
    match KdlDocument::parse_v2(&mended) {
        Ok(document) => Some(reader.nodes(&document, problems)),
        Err(error) => {
            problems.extend(syntax_errors(file, text, &error));
            None
        }
    }
}

/// One error for each line that has any: the parser's further ones follow from the first.
fn syntax_errors(file: FileId, text: &str, error: &KdlError) -> Vec<Problem> {
    let mut problems: Vec<Problem> = Vec::new();
    for found in error.diagnostics.iter().take(20) {
        let end = text.ceil_char_boundary(found.span.offset() + found.span.len());
        // Some spans start at the top of the file, so only their last line tells.
        let line_start = text[..end].trim_end().rfind('\n').map_or(0, |offset| offset + 1);
        let start = found.span.offset().max(line_start).min(end);
        if problems.last().is_some_and(|last| last.span.start >= line_start) {
            continue;
        }
        let message = found.message.as_deref().unwrap_or("this cannot be read");
        let help = "a node is `name \"argument\" key=\"value\" { children }`, and ends at a line break or `;`";
        let problem = Problem::new(
            Code::Syntax,
            Span::new(file, start..end),
            format!("not valid KDL: {message}"),
        );
        problems.push(problem.help(found.help.as_deref().unwrap_or(help)));
    }
    if problems.is_empty() {
        problems.push(Problem::new(Code::Syntax, Span::new(file, 0..0), "not valid KDL"));
    }
    problems
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    /// Where the words start that the parser saw a stand-in for, in order.
    mended: Vec<usize>,
}

impl Reader<'_> {
    fn nodes(&self, document: &KdlDocument, problems: &mut Vec<Problem>) -> Vec<Node> {
        document.nodes().iter().map(|node| self.node(node, problems)).collect()
    }

    fn node(&self, source: &KdlNode, problems: &mut Vec<Problem>) -> Node {
        let name = self.word(source.name());
        let mut node = Node::new(&name.value, name.span);
        for annotation in
            source.ty().into_iter().chain(source.entries().iter().filter_map(KdlEntry::ty))
        {
            let problem = Problem::new(
                Code::Syntax,
                self.span(annotation.span()),
                "type annotations mean nothing here",
            );
            problems.push(problem.help("remove it, or put the whole value in quotes"));
        }
        for entry in source.entries() {
            let value = self.value(entry);
            match entry.name() {
                Some(key) => node.props.push(Prop { key: self.word(key), value }),
                None => node.args.push(value),
            }
        }
        node.children =
            source.children().map(|block| self.nodes(block, problems)).unwrap_or_default();
        node
    }

    fn word(&self, identifier: &kdl::KdlIdentifier) -> Spanned<String> {
        let span = self.span(identifier.span());
        Spanned::new(self.original(span).unwrap_or(identifier.value()).to_owned(), span)
    }

    fn value(&self, entry: &KdlEntry) -> Text {
        let mut span = self.span(entry.span());
        let written = entry.format().map_or(0, |format| format.value_repr.len());
        span.start =
            self.text.floor_char_boundary(span.end.saturating_sub(written).max(span.start));
        let raw = &self.text[span.start..span.end];
        let value = match (self.original(span), entry.value()) {
            (Some(word), _) => word.trim_matches('\'').to_owned(),
            (_, KdlValue::String(text)) => text.clone(),
            (_, KdlValue::Integer(number)) => number.to_string(),
            (_, KdlValue::Float(_)) => raw.to_owned(),
            (_, KdlValue::Bool(flag)) => flag.to_string(),
            (_, KdlValue::Null) => "null".to_owned(),
        };
        Text::decoded(value, raw, span)
    }

    fn original(&self, span: Span) -> Option<&str> {
        self.mended.binary_search(&span.start).ok().map(|_| &self.text[span.start..span.end])
    }

    fn span(&self, span: miette::SourceSpan) -> Span {
        let start = self.text.floor_char_boundary(span.offset());
        Span::new(self.file, start..self.text.ceil_char_boundary(span.offset() + span.len()))
    }
}
