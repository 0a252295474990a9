//! Makes half-typed text readable. Lines only grow at their ends or lose their tails, so every
//! name that is left keeps its line and its column.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::language::diagnostic::{FileId, Source};
use crate::language::spec::grammar;
use crate::language::syntax::{self, Language, TokenKind, tokens};

/// How many broken lines are mended in one file.
const MAX_REPAIRS: usize = 8;

static BLOCK_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{~?\s*([#/])\s*(\w+)").expect("the pattern is valid"));

pub(super) fn repair(path: &Path, text: &str) -> String {
    match Language::of(&path.to_string_lossy()) {
        Some(language) => repair_spec(language, text),
        None => repair_template(text),
    }
}

/// What would close the quotes, brackets and tags that are open at the end of a line.
pub(super) fn closers(line: &str, language: Option<Language>) -> String {
    let (mut open, mut previous, mut chars) =
        (Vec::<(&str, usize)>::new(), ' ', line.char_indices());
    while let Some((at, c)) = chars.next() {
        match (c, open.last().map_or("", |(closer, _)| closer)) {
            ('\\', _) => _ = chars.next(),
            ('"', _) => match open.iter().position(|(closer, _)| *closer == "\"") {
                Some(quote) => open.truncate(quote),
                None => open.push(("\"", at)),
            },
            ('\'', "'") | (')', ")") | (']', "]") | ('}', "}}" | "}") => _ = open.pop(),
            (_, "'") => {}
            // After a letter, it is an apostrophe.
            ('\'', _) if !previous.is_alphanumeric() => open.push(("'", at)),
            ('(', _) => open.push((")", at)),
            ('[', _) => open.push(("]", at)),
            ('{', "" | "}" | "]")
                if language == Some(Language::Yaml)
                    && previous != '{'
                    && !line[at..].starts_with("{{") =>
            {
                open.push(("}", at));
            }
            ('{', closer) if previous == '{' && closer != "}}" => open.push(("}}", at)),
            _ => {}
        }
        previous = c;
    }
    let close = |(closer, at): (&str, usize)| match closer {
        "\"" => block_closers(&line[at..]) + closer,
        _ => closer.to_owned(),
    };
    open.into_iter().rev().map(close).collect()
}

fn block_closers(template: &str) -> String {
    let mut open = Vec::new();
    for (_, [sign, name]) in BLOCK_TAG.captures_iter(template).map(|it| it.extract()) {
        if sign == "#" { open.push(name) } else { _ = open.pop() }
    }
    open.into_iter().rev().map(|name| format!("{{{{/{name}}}}}")).collect()
}

fn repair_template(text: &str) -> String {
    let mut pieces = text.split("{{");
    let mut repaired = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_tag = piece
            .split_once("}}")
            .is_some_and(|(tag, _)| !tag.trim().is_empty() && !tag.ends_with('.'));
        repaired.extend([if is_tag || piece.starts_with('!') { "{{" } else { "  " }, piece]);
    }
    let closers = block_closers(&repaired);
    repaired + &closers
}

fn repair_spec(language: Language, text: &str) -> String {
    let mut lines: Vec<String> = text.split(['\n', '\r']).map(str::to_owned).collect();
    let join = |lines: &[String]| match language {
        Language::Kdl => balanced(&lines.join("\n")),
        Language::Yaml => lines.join("\n"),
    };
    let mut stop = first_obstacle(language, &join(&lines));
    for _ in 0..MAX_REPAIRS {
        let Some((broken, column)) = stop else { break };
        // YAML often notices a mistake only on the next line.
        let suspects = (0..=broken).rev().filter(|index| !lines[*index].trim().is_empty()).take(2);
        let suspects =
            Vec::from_iter(suspects.map(|index| (index, mends(language, &lines[index], column))));
        // Cutting a line short comes only after closing any has failed.
        let tries =
            (0..3).flat_map(|rank| suspects.iter().map(move |(index, all)| (*index, &all[rank])));
        let mut progress = tries.filter_map(|(index, mended)| {
            let mut tried = lines.clone();
            tried[index].clone_from(mended);
            let stop = first_obstacle(language, &join(&tried));
            stop.is_none_or(|(line, _)| line > broken).then_some((tried, stop))
        });
        let Some(better) = progress.next() else { break };
        (lines, stop) = better;
    }
    join(&lines)
}

/// The line closed, cut short before `column`, and emptied.
fn mends(language: Language, line: &str, column: usize) -> [String; 3] {
    let closed = match (language, closers(line, Some(language))) {
        (Language::Kdl, none) if none.is_empty() && line.trim_end().ends_with('=') => {
            format!("{line}\"\"")
        }
        (Language::Yaml, none) if none.is_empty() => format!("{line}:"),
        (_, closers) => format!("{line}{closers}"),
    };
    let before = line[..line.floor_char_boundary(column)].trim_end();
    let kept = before.rsplit_once(' ').map_or("", |(kept, _)| kept);
    let block = if line.trim_end().ends_with('{') { " {" } else { "" };
    [closed, format!("{kept}{block}"), String::new()]
}

/// The line and the byte in it at which reading has to stop.
fn first_obstacle(language: Language, text: &str) -> Option<(usize, usize)> {
    let mut problems = Vec::new();
    if syntax::parse(language, FileId::default(), text, &grammar::FILE, &mut problems).is_some() {
        return None;
    }
    let at = problems.last()?.span.start.min(text.len());
    let (line, start) = Source::new("", text).line_of(at);
    Some((line, at - start))
}

/// Where braces do not pair up, indentation says which block was meant to end.
fn balanced(text: &str) -> String {
    let tokens = tokens(text);
    let count = |kind| tokens.iter().filter(|token| token.kind == kind).count();
    let (opened, closed) = (count(TokenKind::Open), count(TokenKind::Close));
    let (mut missing, mut surplus) = (opened.saturating_sub(closed), closed.saturating_sub(opened));
    let (mut edits, mut blocks) = (Vec::new(), Vec::new());
    let (mut line_start, mut indent, mut last_end, mut is_continued) = (Some(0), 0, 0, false);
    for token in &tokens {
        match token.kind {
            TokenKind::LineBreak if !std::mem::take(&mut is_continued) => {
                line_start = Some(token.range.end)
            }
            TokenKind::LineBreak | TokenKind::LineComment | TokenKind::BlockComment => {}
            kind => {
                let is_first =
                    line_start.take().inspect(|start| indent = token.range.start - start).is_some();
                let ends = |block: &mut usize| {
                    indent < *block || indent == *block && kind != TokenKind::Close
                };
                while is_first && missing > 0 && blocks.pop_if(ends).is_some() {
                    edits.push((last_end..last_end, " }"));
                    missing -= 1;
                }
                let is_stray =
                    blocks.last().is_none_or(|block| is_first && surplus > 0 && indent > *block);
                match kind {
                    TokenKind::Open => blocks.push(indent),
                    TokenKind::Close if is_stray => {
                        edits.push((token.range.clone(), " "));
                        surplus = surplus.saturating_sub(1);
                    }
                    TokenKind::Close => _ = blocks.pop(),
                    _ => {}
                }
                (last_end, is_continued) = (token.range.end, kind == TokenKind::Continuation);
            }
        }
    }
    edits.extend(blocks.iter().map(|_| (last_end..last_end, " }")));
    let (mut repaired, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        repaired.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    repaired + &text[copied..]
}
