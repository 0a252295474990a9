//! Where a string ends, and what is wrong in it.

use super::space::is_line_break;
use super::{Fallible, Scanner, Version};

const MULTILINE_HELP: &str = "a string of several lines has `\"\"\"` and a line break before it, and \
    `\"\"\"` on a line of its own after it";

impl Scanner<'_> {
    /// Skips the string that starts here, and tells whether one does.
    pub(super) fn skip_string(&mut self) -> Fallible<bool> {
        let (start, rest) = (self.at, self.rest());
        let unprefixed = rest.strip_prefix('r').unwrap_or(rest);
        let quoted = unprefixed.trim_start_matches('#');
        if !quoted.starts_with('"') {
            return Ok(false);
        }
        let hashes = &unprefixed[..unprefixed.len() - quoted.len()];
        let (is_raw, has_r) = (quoted.len() < rest.len(), rest.starts_with('r'));
        let is_v1 = self.version == Version::One;
        if is_raw && is_v1 != has_r {
            let problem = self.error(start, "KDL 2 writes a raw string with no `r`");
            self.problems.push(problem.help("write `#\"…\"#`"));
        }
        let quotes = if quoted.starts_with("\"\"\"") && !is_v1 { "\"\"\"" } else { "\"" };
        let inside = &quoted[quotes.len()..];
        let length =
            if is_raw { inside.find(&[quotes, hashes].concat()) } else { closing(inside, quotes) };
        let body = &inside[..length.ok_or_else(|| self.unclosed(start, "string"))?];
        let body_start = self.text.len() - inside.len();
        self.at = body_start + body.len() + quotes.len() + hashes.len();

        let mut replacement = match is_raw {
            // The crate also refuses a raw string of several lines whose value is one quote.
            true if has_r || body.trim() == "\"" => {
                Some(body.replace('\\', "\\\\").replace('"', "\\\""))
            }
            true => None,
            false => self.repair_escapes(body, body_start),
        };
        let body = replacement.as_deref().unwrap_or(body);
        if quotes.len() > 1 {
            check_lines(body).map_err(|(message, help)| self.error(start, message).help(help))?;
        } else if body.contains(is_line_break) {
            if !is_v1 {
                let problem = self.error(start, "this string is not closed on its line");
                return Err(problem.help(MULTILINE_HELP).into());
            }
            let escape =
                |c: char| if is_line_break(c) { c.escape_unicode().to_string() } else { c.into() };
            replacement = Some(body.chars().map(escape).collect());
        }
        self.patches.extend(replacement.map(|it| (start..self.at, [quotes, &it, quotes].concat())));
        Ok(true)
    }

    /// The body with only escapes that stand for a character, unless it is that already.
    fn repair_escapes(&mut self, body: &str, start: usize) -> Option<String> {
        let (mut repaired, mut rest) = (String::new(), body);
        let (mut differs, mut unknown) = (false, None);
        // Quotes that lines are joined between must not close the string.
        let escape_quotes = |text: &str| text.replace('"', "\\\"");
        while let Some((before, after)) = rest.split_once('\\') {
            repaired += &escape_quotes(before);
            let length = escape_length(after);
            differs |= length.is_none();
            rest = after;
            if let Some(length) = length {
                repaired.extend(["\\", &after[..length]]);
                rest = &after[length..];
            } else if after.starts_with(char::is_whitespace) {
                rest = after.trim_start();
            } else if !(after.starts_with('/') && self.version == Version::One) {
                unknown.get_or_insert(start + body.len() - after.len() - 1);
                repaired += "\\\\";
            }
        }
        if let Some(at) = unknown {
            let problem = self.error(at, "this `\\` starts no escape that KDL knows");
            self.problems.push(problem.help("write `\\\\`, or a raw string: `#\"…\"#`"));
        }
        differs.then(|| repaired + &escape_quotes(rest))
    }
}

/// Where the closing quotes are, in a string that has escapes.
fn closing(inside: &str, quotes: &str) -> Option<usize> {
    let mut at = 0;
    loop {
        match inside.as_bytes().get(at)? {
            b'"' if inside[at..].starts_with(quotes) => return Some(at),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// How many bytes after a `\` spell a character.
fn escape_length(after: &str) -> Option<usize> {
    let Some(digits) = after.strip_prefix("u{") else {
        return after.starts_with(['"', '\\', 'b', 'f', 'n', 'r', 's', 't']).then_some(1);
    };
    let count = digits.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
    char::from_u32(u32::from_str_radix(&digits[..count], 16).ok()?)?;
    digits[count..].starts_with('}').then_some(count + 3)
}

/// An error is a message and its help.
fn check_lines(body: &str) -> Result<(), (&'static str, &'static str)> {
    let mut lines = body.split(is_line_break);
    if lines.next() != Some("") {
        return Err(("a line break must follow this `\"\"\"`", MULTILINE_HELP));
    }
    let Some(indent) = lines.next_back().filter(|last| last.trim().is_empty()) else {
        return Err(("the `\"\"\"` that closes this string shares its line", MULTILINE_HELP));
    };
    lines.all(|line| line.starts_with(indent) || line.trim().is_empty()).then_some(()).ok_or((
        "a line of this string is indented less than the `\"\"\"` that closes it",
        "start every line with the same spaces or tabs as the last",
    ))
}
