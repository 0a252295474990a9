//! Strings: quoted or raw, on one line or several.

use super::space::{is_blank, is_line_break};
use super::{Fallible, Reader, Version};

const SEVERAL_LINES: &str = "a string of several lines has `\"\"\"` and a line break before it, and \
    `\"\"\"` on a line of its own after it";

impl<'a> Reader<'a> {
    /// The value of the string that starts here, if one does.
    pub(super) fn string(&mut self) -> Fallible<Option<String>> {
        let (start, rest) = (self.at, self.rest());
        let unprefixed = rest.strip_prefix('r').unwrap_or(rest);
        let quoted = unprefixed.trim_start_matches('#');
        if !quoted.starts_with('"') {
            return Ok(None);
        }
        let hashes = &unprefixed[..unprefixed.len() - quoted.len()];
        let raw = quoted.len() < rest.len();
        let old = self.version == Version::One;
        if raw && old != rest.starts_with('r') {
            let problem = self.mistake(start, "KDL 2 writes a raw string with no `r`");
            self.slips.push(problem.help("write `#\"…\"#`"));
        }
        let quotes = if quoted.starts_with("\"\"\"") && !old { "\"\"\"" } else { "\"" };
        let inside = &quoted[quotes.len()..];
        let length =
            if raw { inside.find(&[quotes, hashes].concat()) } else { end(inside, quotes) };
        let body = &inside[..length.ok_or_else(|| self.unclosed(start, "string"))?];
        let body_start = self.text.len() - inside.len();
        self.at = body_start + body.len() + quotes.len() + hashes.len();

        let joined = if raw { body.to_owned() } else { self.join_lines(body, body_start) };
        let text = if quotes.len() > 1 {
            dedent(&joined).map_err(|(why, help)| self.mistake(start, why).help(help))?
        } else if !old && joined.contains(is_line_break) {
            let problem = self.mistake(start, "this string is not closed on its line");
            return Err(problem.help(SEVERAL_LINES).into());
        } else {
            joined
        };
        Ok(Some(if raw || !text.contains('\\') { text } else { unescape(&text) }))
    }

    /// Drops each `\` that white space follows, with that space, and reports unknown escapes.
    fn join_lines(&mut self, body: &'a str, start: usize) -> String {
        let mut joined = String::with_capacity(body.len());
        let mut rest = body;
        let mut reported = false;
        while let Some((before, after)) = rest.split_once('\\') {
            joined.push_str(before);
            let known = escape(after).filter(|(c, _)| {
                *c != '/' || self.version == Version::One || after.starts_with('u')
            });
            rest = if let Some((_, length)) = known {
                joined.extend(["\\", &after[..length]]);
                &after[length..]
            } else if after.starts_with(char::is_whitespace) {
                after.trim_start()
            } else {
                if !std::mem::replace(&mut reported, true) {
                    let at = start + body.len() - after.len() - 1;
                    let problem = self.mistake(at, "this `\\` starts no escape that KDL knows");
                    self.slips.push(problem.help("write `\\\\`, or a raw string: `#\"…\"#`"));
                }
                joined.push_str("\\\\");
                after
            };
        }
        joined + rest
    }
}

/// Where the closing quotes are, in a string that has escapes.
fn end(inside: &str, quotes: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        match inside.as_bytes().get(at)? {
            b'"' if inside[at..].starts_with(quotes) => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The character that the text after a `\` stands for, and how many bytes spell it.
fn escape(after: &str) -> Option<(char, usize)> {
    let plain = match after.chars().next()? {
        c @ ('"' | '\\' | '/') => c,
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        's' => ' ',
        't' => '\t',
        _ => {
            let digits = after.strip_prefix("u{")?;
            let count = digits.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
            let code = u32::from_str_radix(&digits[..count], 16).ok()?;
            return digits[count..].starts_with('}').then_some((char::from_u32(code)?, count + 3));
        }
    };
    Some((plain, 1))
}

fn unescape(mut rest: &str) -> String {
    let mut value = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('\\') {
        let (c, length) = escape(after).unwrap_or(('\\', 0));
        value.push_str(before);
        value.push(c);
        rest = &after[length..];
    }
    value + rest
}

/// The lines between the first and the last, without the indentation of the last.
fn dedent(body: &str) -> Result<String, (&'static str, &'static str)> {
    let body = body.replace("\r\n", "\n");
    let mut lines = body.split(is_line_break);
    let is_empty = |line: &str| line.chars().all(is_blank);
    if lines.next() != Some("") {
        return Err(("a line break must follow this `\"\"\"`", SEVERAL_LINES));
    }
    let Some(indent) = lines.next_back().filter(|last| is_empty(last)) else {
        return Err(("the `\"\"\"` that closes this string shares its line", SEVERAL_LINES));
    };
    let lines: Option<Vec<&str>> = lines
        .map(|line| if is_empty(line) { Some("") } else { line.strip_prefix(indent) })
        .collect();
    lines.map(|lines| lines.join("\n")).ok_or((
        "a line of this string is indented less than the `\"\"\"` that closes it",
        "start every line with the same spaces or tabs as the last",
    ))
}
