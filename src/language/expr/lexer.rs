use std::ops::Range;

use crate::language::diagnostic::{Code, Problem, Text};

/// CEL's keywords, and the words that it keeps for its host languages.
const RESERVED: &str = "true false null in as break const continue else for function if import let \
    loop package namespace return var void while";
const SYMBOLS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", ".", ",",
    "(", ")", "[", "]", "{", "}",
];

/// Whether an expression can name a value so.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(in_word)
        && !RESERVED.split(' ').any(|word| word == name)
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Symbol(&'static str),
    /// Without its sign, so the smallest `int` is one more than fits.
    Int(u64),
    Double(f64),
    String(String),
    End,
}

pub(super) type Lexeme<'a> = (Token<'a>, Range<usize>);

/// The last token is always [`Token::End`].
pub(super) fn tokens(text: &Text) -> Result<Vec<Lexeme<'_>>, Box<Problem>> {
    let mut lexer = Lexer { text, at: 0 };
    let mut tokens: Vec<Lexeme> = Vec::new();
    loop {
        lexer.take_while(|c| c.is_ascii_whitespace());
        let start = lexer.at;
        if lexer.rest().starts_with("//") {
            lexer.take_while(|c| c != '\n');
        } else if let Some(first) = lexer.rest().chars().next() {
            tokens.push((lexer.token(first)?, start..lexer.at));
        } else {
            let last = tokens.last().map_or(0..0, |(_, range)| range.clone());
            tokens.push((Token::End, last));
            return Ok(tokens);
        }
    }
}

struct Lexer<'a> {
    text: &'a Text,
    at: usize,
}

impl<'a> Lexer<'a> {
    fn token(&mut self, first: char) -> Result<Token<'a>, Box<Problem>> {
        let (start, rest) = (self.at, self.rest());
        let raw = rest.strip_prefix(['r', 'R']).is_some_and(|rest| rest.starts_with(['"', '\'']));
        if raw || first == '"' || first == '\'' {
            return self.string(raw);
        }
        if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            return self.number();
        }
        if in_word(first) {
            return Ok(Token::Word(self.take_while(in_word)));
        }
        if let Some(sign) = SYMBOLS.into_iter().find(|sign| self.eat(sign)) {
            return Ok(Token::Symbol(sign));
        }
        self.at += first.len_utf8();
        let help = match first {
            '=' => "compare with `==`",
            '&' => "\"and\" is written `&&`",
            '|' => "\"or\" is written `||`",
            '#' => {
                "in an expression, write `true`, `false` and `null` bare, and comments after `//`"
            }
            _ => "names are made of ASCII letters, digits and `_`; put text between `'` and `'`",
        };
        let shown =
            if first.is_whitespace() { first.escape_unicode().to_string() } else { first.into() };
        Err(self.error(start, format!("`{shown}` has no meaning in an expression"), help))
    }

    fn number(&mut self) -> Result<Token<'a>, Box<Problem>> {
        let start = self.at;
        let digit = |c: char| c.is_ascii_digit();
        self.take_while(in_word);
        if self.rest().strip_prefix('.').is_some_and(|rest| rest.starts_with(digit)) {
            self.at += 1;
            self.take_while(in_word);
        }
        let so_far = &self.text.value[start..self.at];
        let is_at_exponent = so_far.ends_with(['e', 'E']) && !so_far.starts_with("0x");
        if is_at_exponent && (self.eat("-") || self.eat("+")) {
            self.take_while(in_word);
        }
        let written = &self.text.value[start..self.at];
        let token = match written.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().map(Token::Int),
            None if written.chars().all(digit) => written.parse().ok().map(Token::Int),
            None => written.parse().ok().filter(|n: &f64| n.is_finite()).map(Token::Double),
        };
        let help = "numbers have 64 bits, and are written like `42`, `0x2a` or `1.5e3`";
        token.ok_or_else(|| self.error(start, format!("`{written:.40}` is not a number"), help))
    }

    fn string(&mut self, raw: bool) -> Result<Token<'a>, Box<Problem>> {
        let start = self.at;
        self.at += usize::from(raw);
        let quote = ["'''", "\"\"\"", "'", "\""].into_iter().find(|q| self.eat(q)).unwrap_or("'");
        let mut value = String::new();
        while !self.eat(quote) {
            let Some(c) = self.rest().chars().next().filter(|c| *c != '\n' || quote.len() == 3)
            else {
                let help = format!("close it with {quote}; only triple quotes may span lines");
                return Err(self.error(start, "this string is never closed".into(), &help));
            };
            self.at += c.len_utf8();
            value.push(if c == '\\' && !raw { self.escape()? } else { c });
        }
        Ok(Token::String(value))
    }

    fn escape(&mut self) -> Result<char, Box<Problem>> {
        let start = self.at - 1;
        let letter = self.rest().chars().next();
        self.at += letter.map_or(0, char::len_utf8);
        let meant = match letter {
            Some('\\' | '\'' | '"' | '`' | '?') => letter,
            Some('a') => Some('\x07'),
            Some('b') => Some('\x08'),
            Some('f') => Some('\x0c'),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('t') => Some('\t'),
            Some('v') => Some('\x0b'),
            Some('x' | 'X') => self.code_point(self.at, 2, 16),
            Some('u') => self.code_point(self.at, 4, 16),
            Some('U') => self.code_point(self.at, 8, 16),
            Some('0'..='3') => self.code_point(self.at - 1, 3, 8),
            _ => None,
        };
        meant.ok_or_else(|| {
            let message = format!("`{}` is not an escape", &self.text.value[start..self.at]);
            self.error(start, message, r"double the backslash, or use a raw string such as r'\d+'")
        })
    }

    fn code_point(&mut self, from: usize, length: usize, radix: u32) -> Option<char> {
        let digits = self.text.value.get(from..from + length).filter(|d| !d.starts_with('+'))?;
        let meant = char::from_u32(u32::from_str_radix(digits, radix).ok()?)?;
        self.at = from + length;
        Some(meant)
    }

    fn rest(&self) -> &'a str {
        &self.text.value[self.at..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let taken = self.rest().split(|c| !keep(c)).next().unwrap_or_default();
        self.at += taken.len();
        taken
    }

    fn error(&self, start: usize, message: String, help: &str) -> Box<Problem> {
        Box::new(Problem::new(Code::Syntax, self.text.span_of(start..self.at), message).help(help))
    }
}
