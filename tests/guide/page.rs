//! Reads the examples out of a page. The word after a block's language says what a test does with it:
//!
//! | info string | the block is |
//! |---|---|
//! | `LANGUAGE file=PATH`, `LANGUAGE append=PATH` | written to that file, or added to its end |
//! | `console [exit=A,B…]` | commands after `$ `, each above lines that it prints; by default all exit with 0 |
//! | `text printed` | lines that an earlier command printed |
//! | `LANGUAGE not-run` | only searched for `wf` commands and flags that do not exist |
//!
//! Shown output may leave lines out, and `…` stands for any text within a line.

use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::support::project;

pub enum Example {
    File { path: String, text: String, appends: bool },
    Command { line: String, code: i32, shown: String },
    Printed(String),
}

pub fn read(page: &str) -> String {
    fs::read_to_string(project(page)).unwrap()
}

pub fn examples(page: &str) -> Vec<Example> {
    let file = |path: &str, text, appends| vec![Example::File { path: path.into(), text, appends }];
    let of_block = |(info, text): (String, String)| {
        let (language, marker) = info.split_once(' ').unwrap_or((&info, ""));
        match (language, marker.split_once('=').unwrap_or((marker, ""))) {
            (_, ("file", path)) => file(path, text, false),
            (_, ("append", path)) => file(path, text, true),
            ("console", ("" | "exit", codes)) => commands(&text, codes),
            ("text", ("printed", "")) => vec![Example::Printed(text)],
            (_, ("not-run", "")) => Vec::new(),
            _ => panic!("{page} does not say how to test this block:\n```{info}\n{text}```"),
        }
    };
    blocks(page).into_iter().flat_map(of_block).collect()
}

/// What a reader may type and no test runs: inline code, and the lines of `not-run` blocks.
pub fn typed_lines(page: &str) -> Vec<String> {
    let text = read(page);
    let inline = Parser::new(&text).filter_map(|event| match event {
        Event::Code(code) => Some(code.into_string()),
        _ => None,
    });
    let unrun = blocks(page).into_iter().filter(|(info, _)| info.ends_with(" not-run"));
    let unrun = unrun.flat_map(|(_, text)| text.lines().map(str::to_owned).collect::<Vec<_>>());
    inline.chain(unrun).collect()
}

/// Each code block's info string and text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for event in Parser::new(&read(page)) {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                open = Some((info.into_string(), String::new()));
            }
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)), _) => {
                open = Some(Default::default());
            }
            (Event::Text(more), Some((_, text))) => text.push_str(&more),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

fn commands(block: &str, codes: &str) -> Vec<Example> {
    let block = block.strip_prefix("$ ").unwrap_or_else(|| panic!("no prompt before:\n{block}"));
    let block = block.replace("\\\n", "");
    let parts: Vec<_> = block.split("\n$ ").collect();
    let codes = match codes {
        "" => vec![0; parts.len()],
        listed => listed.split(',').map(|code| code.parse().unwrap()).collect(),
    };
    assert_eq!(codes.len(), parts.len(), "give an exit code for each command of:\n{block}");
    let command = |(part, code): (&str, i32)| {
        let (line, shown) = part.split_once('\n').unwrap_or((part, ""));
        Example::Command { line: line.into(), code, shown: shown.into() }
    };
    parts.into_iter().zip(codes).map(command).collect()
}
