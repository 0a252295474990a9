//! What stands between words: blanks, line breaks and comments.

use super::{Fallible, Reader};

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() && !is_line_break(c)
}

/// KDL forbids these, since they can make a line look like another.
pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

impl Reader<'_> {
    /// Skips what may stand inside a node, and tells whether there was any.
    pub(super) fn space(&mut self) -> Fallible<bool> {
        let start = self.at;
        loop {
            self.blanks()?;
            let backslash = self.at;
            if !self.eat("\\") {
                return Ok(self.at > start);
            }
            self.blanks()?;
            if !self.line_end() && self.peek().is_some() {
                let problem = self.mistake(backslash, "outside a string, `\\` must end its line");
                return Err(problem.help("put the whole value in quotes").into());
            }
        }
    }

    /// Skips what may stand between nodes.
    pub(super) fn lines(&mut self) -> Fallible<()> {
        self.space()?;
        while self.line_end() {
            self.space()?;
        }
        Ok(())
    }

    /// Skips a line break, or a comment with its line break.
    pub(super) fn line_end(&mut self) -> bool {
        let start = self.at;
        if self.eat("//") {
            self.at += self.rest().find(is_line_break).unwrap_or(self.rest().len());
        }
        if !self.eat("\r\n") {
            self.at += self.peek().filter(|c| is_line_break(*c)).map_or(0, char::len_utf8);
        }
        self.at > start
    }

    /// Skips `/-`, which comments out what follows it.
    pub(super) fn slashdash(&mut self) -> Fallible<bool> {
        let start = self.at;
        if !self.eat("/-") {
            return Ok(false);
        }
        self.lines()?;
        if self.rest().starts_with("/-") {
            return Err(self.mistake(start, "one `/-` cannot follow another").into());
        }
        Ok(true)
    }

    fn blanks(&mut self) -> Fallible<()> {
        loop {
            self.at = self.text.len() - self.rest().trim_start_matches(is_blank).len();
            if !self.rest().starts_with("/*") {
                return Ok(());
            }
            self.at +=
                block_comment(self.rest()).ok_or_else(|| self.unclosed(self.at, "comment"))?;
        }
    }
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}
