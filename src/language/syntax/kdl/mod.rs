//! KDL text to nodes, with the `kdl` crate.

mod patches;
mod precheck;
#[cfg(test)]
mod tests;

use kdl::{KdlDocument, KdlEntry, KdlIdentifier, KdlValue};
use miette::SourceSpan;

use self::patches::Patched;
pub(crate) use self::precheck::{Token, TokenKind};
use self::precheck::{Version, precheck};
use super::{Node, Prop};
use crate::language::diagnostic::{Code, FileId, Problem, Span, Spanned, Text};

/// The tokens of any text, in the version of KDL that it is read as.
pub(crate) fn tokens(text: &str) -> Vec<Token> {
    let is_valid = |version| precheck(version, FileId::default(), text).1.is_empty();
    let is_old = !is_valid(Version::Two) && is_valid(Version::One);
    precheck::tokens(if is_old { Version::One } else { Version::Two }, text)
}

pub(super) fn read(file: FileId, text: &str, problems: &mut Vec<Problem>) -> Option<Vec<Node>> {
    let (mut patches, mut found) = precheck(Version::Two, file, text);
    if let Some(first) = found.first()
        && let (upgrade, errors) = precheck(Version::One, file, text)
        && errors.is_empty()
    {
        let warning = Problem::new(Code::OldSyntax, first.span, "this file is KDL 1").help(
            "KDL 2 writes `#true`, `#false`, `#null`, `#\"raw\"#`, and `\"\"\"` around several lines",
        );
        (patches, found) = (upgrade, vec![warning]);
    }
    problems.extend(found);
    let source = Source { file, text, patched: Patched::new(text, patches?) };
    match KdlDocument::parse_v2(&source.patched.text) {
        Ok(document) => Some(source.nodes(&document)),
        Err(error) => {
            let first = error.diagnostics.first();
            let span = source.span(first.map_or(0.into(), |first| first.span));
            let reason = first.map_or_else(|| error.to_string(), ToString::to_string);
            problems.push(Problem::new(Code::Syntax, span, format!("not valid KDL: {reason}")));
            None
        }
    }
}

struct Source<'a> {
    file: FileId,
    text: &'a str,
    patched: Patched,
}

impl Source<'_> {
    fn nodes(&self, document: &KdlDocument) -> Vec<Node> {
        let convert = |parsed: &kdl::KdlNode| {
            let mut node = Node { name: self.name(parsed.name()), ..Node::default() };
            for entry in parsed.entries() {
                let value = self.value(entry);
                match entry.name() {
                    Some(key) => node.props.push(Prop { key: self.name(key), value }),
                    None => node.args.push(value),
                }
            }
            node.children = parsed.children().map_or_else(Vec::new, |block| self.nodes(block));
            node
        };
        document.nodes().iter().map(convert).collect()
    }

    fn name(&self, name: &KdlIdentifier) -> Spanned<String> {
        Spanned::new(name.value().to_owned(), self.span(name.span()))
    }

    fn value(&self, entry: &KdlEntry) -> Text {
        let written = entry.format().map_or("", |format| &format.value_repr);
        // An entry's span starts at its key.
        let end = entry.span().offset() + entry.span().len();
        let span = self.span((end - written.len()..end).into());
        let value = match entry.value() {
            KdlValue::String(text) => text.clone(),
            KdlValue::Integer(number) => number.to_string(),
            // `1.10` may be a version.
            KdlValue::Float(_) => written.to_owned(),
            KdlValue::Bool(flag) => flag.to_string(),
            KdlValue::Null => "null".to_owned(),
        };
        Text::decoded(value, &self.text[span.start..span.end], span)
    }

    fn span(&self, span: SourceSpan) -> Span {
        let [start, end] = [0, span.len()].map(|by| self.patched.original(span.offset() + by));
        Span::new(self.file, start..end)
    }
}
