//! Finding top-level items in source code with brackets, without parsing it.

use std::sync::LazyLock;

use regex::Regex;

/// A text as its kept blocks and the lines between them.
pub(super) struct Outline<'a> {
    pub pieces: Vec<Piece<'a>>,
}

pub(super) enum Piece<'a> {
    Line { text: &'a str, blank: bool },
    Block(Block<'a>),
}

pub(super) struct Block<'a> {
    pub text: &'a str,
    /// The first line that is no attribute or comment, without its visibility.
    pub head: &'a str,
}

impl Block<'_> {
    pub fn lines(&self) -> Vec<&str> {
        self.text.lines().collect()
    }
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str, keep: &Regex) -> Outline<'a> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let code = mask(text);
        let mut pieces = Vec::new();
        // Where the attributes and doc comments above this line start, and the pieces before them.
        let mut lead: Option<(usize, usize)> = None;
        let (mut at, mut open_in_lead) = (0, 0_isize);
        while let Some(line) = text[at..].split_inclusive('\n').next() {
            let in_code = at == 0 || code[at - 1] == b'\n';
            let unindented = in_code && !line.starts_with(char::is_whitespace);
            if unindented && keep.is_match(line.trim_end_matches(['\r', '\n'])) {
                let (start, count) = lead.take().unwrap_or((at, pieces.len()));
                at += item_length(&code[at..]);
                pieces.truncate(count);
                let block = &text[start..at];
                let head = head(block, &code[start..at]);
                pieces.push(Piece::Block(Block { text: block, head }));
                open_in_lead = 0;
                continue;
            }
            let continues = lead.is_some() && (open_in_lead > 0 || !in_code);
            if continues || unindented && ["#[", "///", "/**"].iter().any(|s| line.starts_with(s)) {
                let line_code = &code[at..at + line.len()];
                open_in_lead += line_code.iter().map(|&byte| nesting(byte)).sum::<isize>();
                let holds_item = matches!(line_code.trim_ascii_end().last(), Some(b';' | b'}'));
                lead =
                    lead.or(Some((at, pieces.len()))).filter(|_| open_in_lead > 0 || !holds_item);
            } else {
                (lead, open_in_lead) = (None, 0);
            }
            pieces.push(Piece::Line { text: line, blank: in_code && line.trim().is_empty() });
            at += line.len();
        }
        Outline { pieces }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block<'a>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Block(block) => Some(block),
            Piece::Line { .. } => None,
        })
    }

    /// Without blank lines, which come and go with the blocks that they separate.
    pub fn lines_outside_blocks(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Line { text, blank: false } => Some(text.trim_end_matches(['\r', '\n'])),
            _ => None,
        })
    }
}

fn nesting(byte: u8) -> isize {
    match byte {
        b'(' | b'[' | b'{' => 1,
        b')' | b']' | b'}' => -1,
        _ => 0,
    }
}

/// The length of the item that `code` starts with, to the end of the line that closes it.
fn item_length(code: &[u8]) -> usize {
    let (mut depth, mut closed) = (0, false);
    let end = code.iter().position(|&byte| {
        depth += nesting(byte);
        closed |= depth <= 0 && matches!(byte, b';' | b'}');
        closed && depth <= 0 && byte == b'\n'
    });
    end.map_or(code.len(), |newline| newline + 1)
}

fn head<'a>(block: &'a str, code: &[u8]) -> &'a str {
    static VISIBILITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^pub(\([^)]*\))?\s+"));
    let mut depth = 0;
    let start = code.iter().position(|&byte| {
        let outside = depth == 0;
        depth += nesting(byte);
        outside && !byte.is_ascii_whitespace() && !matches!(byte, b'#' | b'[')
    });
    let rest = start.and_then(|start| block.get(start..)).unwrap_or_default();
    let line = rest.lines().next().unwrap_or_default();
    let line = VISIBILITY.find(line).map_or(line, |found| &line[found.end()..]);
    // `mod tests {}` and `mod tests {` open the same item.
    line.split('{').next().filter(|_| !line.starts_with("use ")).unwrap_or(line).trim()
}

/// The bytes of `text`, with strings, character literals and comments turned into spaces.
fn mask(text: &str) -> Vec<u8> {
    // A quote that fits no character literal starts a lifetime, and is passed over.
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r##"//[^\n]*|/\*|(?-u:\b)[bc]?r#*"|"(?s:[^"\\]|\\.)*"|'(?:[^'\\\n]|\\.[^'\n]*)'"##)
    });
    let mut code = text.as_bytes().to_vec();
    let mut at = 0;
    while let Some(found) = OPENING.find_at(text, at) {
        let (token, rest) = (found.as_str(), &text[found.end()..]);
        let length = if token == "/*" {
            comment_length(rest)
        } else if token.starts_with(['b', 'c', 'r']) {
            let closing = format!("\"{}", "#".repeat(token.matches('#').count()));
            rest.find(&closing).map(|start| start + closing.len())
        } else {
            Some(0)
        };
        at = found.end() + length.unwrap_or(rest.len());
        code[found.start()..at].fill(b' ');
    }
    code
}

/// The length of the rest of a block comment. Such comments nest.
fn comment_length(rest: &str) -> Option<usize> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"/\*|\*/"));
    let mut depth = 1_usize;
    MARK.find_iter(rest).find_map(|mark| {
        depth = if mark.as_str() == "/*" { depth + 1 } else { depth - 1 };
        (depth == 0).then(|| mark.end())
    })
}

fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("the pattern is a valid constant")
}
