//! A first pass over a template's text. The parser's tree has no spans, its messages name grammar
//! rules, and it recurses without limit; so tags are found, paired and counted here.

use std::ops::Range;

use super::skeleton::Skeleton;
use crate::language::diagnostic::{Code, Problem, Text};

const MAX_TAGS: usize = 1000;
const MAX_BRACKETS: usize = 16;
pub(super) const MAX_DEPTH: usize = 32;
pub(super) const ESCAPE_HINT: &str = r"to print `{{` itself, write `\{{`";

struct OpenBlock<'a> {
    name: &'a str,
    tag: Range<usize>,
    /// Each `else if` nests one deeper.
    depth: usize,
}

pub(super) fn scan(text: &Text) -> Result<Skeleton<'_>, Box<Problem>> {
    let source = text.as_str();
    let error = |code, range, message: String| Problem::new(code, text.span_of(range), message);
    let mut skeleton = Skeleton::default();
    let mut open: Vec<OpenBlock> = Vec::new();
    let (mut at, mut count) = (0, 0);
    while let Some(start) = source[at..].find("{{").map(|found| at + found) {
        count += 1;
        if count > MAX_TAGS {
            let message = format!("this template has more than {MAX_TAGS} tags");
            return Err(error(Code::Limit, start..start + 2, message).into());
        }
        let (before, rest) = (&source[at..start], &source[start..]);
        skeleton.push_text(before);
        if before.ends_with('\\') && !before.ends_with("\\\\") {
            at = start + if rest.starts_with("{{{{") { 4 } else { 2 };
            skeleton.push_text(&source[start..at]);
            continue;
        }
        let invalid = |(code, message)| error(code, start..start + 2, message).help(ESCAPE_HINT);
        at = start + length(rest).map_err(invalid)?;
        let tag = start..at;
        let inside =
            source[tag.clone()].trim_matches(|c: char| "{}~".contains(c) || c.is_whitespace());
        let mut words = inside.trim_start_matches(['#', '/', '*', '>', ' ']).split_whitespace();
        let name = words.next().unwrap_or_default();
        if inside.starts_with('>') {
            // The parser knows only single quotes around an included file's name.
            skeleton.push_tag(&source[tag.clone()].replace('"', "'"), tag.clone());
        } else if inside.starts_with('!') && rest.starts_with("{{!") {
            skeleton.push_tag("{{!}}", tag.clone());
        } else {
            skeleton.push_tag(&source[tag.clone()], tag.clone());
        }
        let depth = open.last().map_or(0, |block| block.depth) + 1;
        if inside.starts_with('!') {
            continue;
        } else if inside.starts_with('/') {
            let message = match open.pop() {
                Some(block) if block.name == name => continue,
                Some(block) => {
                    format!("expected `{{{{/{}}}}}`, found `{{{{/{name}}}}}`", block.name)
                }
                None => format!("`{{{{/{name}}}}}` closes nothing"),
            };
            return Err(error(Code::Syntax, tag, message).into());
        } else if inside.starts_with('#') {
            open.push(OpenBlock { name, tag: tag.clone(), depth });
        } else if name == "else" || inside.starts_with('^') {
            let Some(block) = open.last_mut() else {
                let message = "this `else` is outside any block".to_owned();
                return Err(error(Code::Syntax, tag, message).into());
            };
            if inside == "else" || inside == "^" {
                continue;
            }
            block.depth = depth;
        }
        if open.last().is_some_and(|block| block.depth > MAX_DEPTH) {
            return Err(too_deep(text, tag).into());
        }
        skeleton.elements.push_back(tag);
    }
    skeleton.push_text(&source[at..]);
    let Some(OpenBlock { name, tag, .. }) = open.pop() else { return Ok(skeleton) };
    let problem = error(Code::Syntax, tag, format!("this `#{name}` is never closed"));
    Err(problem.help(format!("close it with `{{{{/{name}}}}}`")).into())
}

pub(super) fn too_deep(text: &Text, tag: Range<usize>) -> Problem {
    let message = format!("blocks and includes nest more than {MAX_DEPTH} deep here");
    Problem::new(Code::Limit, text.span_of(tag), message)
}

/// The length of the tag that `rest` starts with.
fn length(rest: &str) -> Result<usize, (Code, String)> {
    let unclosed = || (Code::Syntax, "this `{{` is never closed".to_owned());
    if rest.starts_with("{{{{") {
        return Err((Code::Syntax, "raw blocks are not supported".to_owned()));
    }
    if let Some(comment) = rest.strip_prefix("{{!") {
        let long = comment.trim_start().strip_prefix("--").map(|after| after.split_once("--}}"));
        let (_, after) = long.unwrap_or_else(|| comment.split_once("}}")).ok_or_else(unclosed)?;
        return Ok(rest.len() - after.len());
    }
    let (mut quote, mut escaped, mut depth) = (None, false, 0_usize);
    for (at, c) in rest.char_indices().skip(2) {
        match (quote, c) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(opening), _) => quote = Some(opening).filter(|opening| *opening != c),
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, '}')
                if rest[at..].starts_with("}}")
                    && (depth == 0 || !rest[at..].starts_with("}}}")) =>
            {
                return Ok(at + 2);
            }
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_BRACKETS {
            let message = format!("brackets nest more than {MAX_BRACKETS} deep in this tag");
            return Err((Code::Limit, message));
        }
    }
    Err(unclosed())
}
