//! The comments of a file, each with the node that it is about. The readers drop comments, so they
//! are found in the gaps between the words of the tree.

use std::collections::BTreeMap;
use std::ops::Range;

use super::needs_escape;
use crate::language::syntax::{Language, Node};

/// What follows the mark on each line. `None` is an empty line after a comment.
pub(super) type Lines = Vec<Option<String>>;

/// By where the node starts.
#[derive(Debug, Default)]
pub(crate) struct Comments(BTreeMap<usize, Lines>);

impl Comments {
    pub fn of(language: Language, text: &str, document: &Node) -> Self {
        let (mut starts, mut words) = (Vec::new(), Vec::new());
        document.children.iter().for_each(|node| collect_spans(node, &mut starts, &mut words));
        starts.sort_unstable();
        words.sort_by_key(|word| word.start);
        words.push(text.len()..text.len());
        let (mut comments, mut at) = (Self::default(), 0);
        for word in words {
            while let Some((range, body)) = next(language, text, at..word.start) {
                let before = text[..range.start].trim_end_matches([' ', '\t']);
                let alone = before.is_empty() || before.ends_with('\n');
                let following = starts.partition_point(|start| *start < range.start);
                let owner = starts.get(following.saturating_sub(usize::from(!alone)));
                let lines = comments.0.entry(owner.copied().unwrap_or(usize::MAX)).or_default();
                lines.extend(body.split('\n').map(|line| Some(line.replace(needs_escape, " "))));
                if alone && text[range.end..].starts_with("\n\n") {
                    lines.push(None);
                }
                at = range.end;
            }
            at = at.max(word.end);
        }
        comments
    }

    /// A node that an alias repeats has its comments once.
    pub(super) fn take(&mut self, node: &Node) -> Lines {
        self.0.remove(&node.name.span.start).unwrap_or_default()
    }

    pub(super) fn rest(self) -> Lines {
        self.0.into_values().flatten().collect()
    }
}

fn collect_spans(node: &Node, starts: &mut Vec<usize>, words: &mut Vec<Range<usize>>) {
    starts.push(node.name.span.start);
    let props = node.props.iter().flat_map(|prop| [prop.key.span, prop.value.span]);
    let spans = node.args.iter().map(|arg| arg.span).chain(props).chain([node.name.span]);
    words.extend(spans.map(|span| span.start..span.end));
    node.children.iter().for_each(|child| collect_spans(child, starts, words));
}

/// The first comment in a gap: where it is, and what it says.
fn next(language: Language, text: &str, gap: Range<usize>) -> Option<(Range<usize>, &str)> {
    let inside = text.get(gap.clone())?;
    let opens = |start: &usize| match language {
        Language::Kdl => ["//", "/*", "/-"].iter().any(|mark| text[*start..].starts_with(mark)),
        Language::Yaml => {
            text[*start..].starts_with('#')
                && text[..*start].chars().next_back().is_none_or(char::is_whitespace)
        }
    };
    let start = inside.char_indices().map(|(at, _)| gap.start + at).find(opens)?;
    let rest = &text[start..gap.end];
    let line = rest.split('\n').next()?;
    let (length, body) = if let Some(block) = rest.strip_prefix("/*") {
        let body = block.split("*/").next()?;
        ((body.len() + 4).min(rest.len()), body)
    } else if rest.starts_with("/-") {
        (rest.trim_end().len(), rest.trim_end())
    } else {
        (line.len(), line.strip_prefix('#').or(line.strip_prefix("//"))?)
    };
    Some((start..start + length, body))
}

pub(super) fn write(out: &mut String, language: Language, indent: &str, lines: &Lines) {
    let mark = language.comment_marker();
    for line in lines {
        if let Some(line) = line {
            out.extend([indent, mark, line.trim_end()]);
        }
        out.push('\n');
    }
}
