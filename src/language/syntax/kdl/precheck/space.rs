//! What stands between words: blanks, line breaks and comments.

use super::{Fallible, Scanner};

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Scanner<'_> {
    /// Skips what may stand inside a node, and tells whether there was any.
    pub(super) fn skip_space(&mut self) -> Fallible<bool> {
        let start = self.at;
        loop {
            self.skip_blanks()?;
            let backslash = self.at;
            if !self.eat("\\") {
                return Ok(self.at > start);
            }
            self.skip_blanks()?;
            if !self.skip_line_end() && self.peek().is_some() {
                let problem = self.error(backslash, "outside a string, `\\` must end its line");
                return Err(problem.help("put the whole value in quotes").into());
            }
        }
    }

    /// Skips a line break, or a comment with its line break.
    pub(super) fn skip_line_end(&mut self) -> bool {
        let start = self.at;
        if self.eat("//") {
            self.at += self.rest().find(is_line_break).unwrap_or(self.rest().len());
            // The crate takes long over each character.
            self.hide_from(Some(start));
        }
        if !self.eat("\r\n") {
            self.at += self.peek().filter(|c| is_line_break(*c)).map_or(0, char::len_utf8);
        }
        self.at > start
    }

    /// Gives where it starts, so that it can be hidden with what follows: the crate reads a block
    /// after `/-` several times, which is exponential when they nest.
    pub(super) fn skip_slashdash(&mut self) -> Fallible<Option<usize>> {
        let start = self.at;
        if !self.eat("/-") {
            return Ok(None);
        }
        while self.skip_space()? || self.skip_line_end() {}
        if self.rest().starts_with("/-") {
            return Err(self.error(start, "one `/-` cannot follow another").into());
        }
        Ok(Some(start))
    }

    /// Block comments are hidden, since the crate recurses for each `*` and `/` in one.
    fn skip_blanks(&mut self) -> Fallible<()> {
        let is_blank = |c: char| c.is_whitespace() && !is_line_break(c);
        loop {
            let start = self.text.len() - self.rest().trim_start_matches(is_blank).len();
            self.at = start;
            if !self.rest().starts_with("/*") {
                return Ok(());
            }
            self.at +=
                comment_length(self.rest()).ok_or_else(|| self.unclosed(start, "comment"))?;
            self.hide_from(Some(start));
        }
    }
}

pub(super) fn comment_length(text: &str) -> Option<usize> {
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
