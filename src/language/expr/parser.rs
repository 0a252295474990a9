use super::lexer::{Lexeme, Token, tokens};
use super::syntax::{Syntax, SyntaxKind};
use super::{BinaryOp, Value};
use crate::language::diagnostic::{Code, Problem, Span, Spanned, Text};

const MAX_LENGTH: usize = 20_000;
const MAX_DEPTH: usize = 100;

type ParseResult<T = Syntax> = Result<T, Box<Problem>>;
type Rule<P, T> = fn(&mut P) -> ParseResult<T>;

/// Stops at the first mistake, since what follows one cannot be read with any confidence.
pub(super) fn parse(text: &Text) -> ParseResult {
    if text.value.len() > MAX_LENGTH {
        return Err(limit(text, format!("this expression is longer than {MAX_LENGTH} bytes")));
    }
    let mut parser = Parser { text, tokens: tokens(text)?, at: 0, depth: 0 };
    let syntax = parser.expression()?;
    if *parser.peek() == Token::End { Ok(syntax) } else { Err(parser.expected("an operator")) }
}

fn limit(text: &Text, message: String) -> Box<Problem> {
    Box::new(Problem::new(Code::Limit, text.span, message).help("move parts of it into `let`s"))
}

struct Parser<'a> {
    text: &'a Text,
    tokens: Vec<Lexeme<'a>>,
    /// Never passes the last token.
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn expression(&mut self) -> ParseResult {
        self.depth += 1;
        self.within_limit(self.depth)?;
        let start = self.span();
        let mut syntax = self.binary(1)?;
        if self.eat("?") {
            let then = Box::new(self.expression()?);
            self.expect(":")?;
            let otherwise = Box::new(self.expression()?);
            syntax =
                self.node(start, SyntaxKind::Conditional(Box::new(syntax), then, otherwise))?;
        }
        self.depth -= 1;
        Ok(syntax)
    }

    fn binary(&mut self, min_precedence: u8) -> ParseResult {
        let start = self.span();
        let mut left = self.unary()?;
        while let Token::Symbol(sign) | Token::Word(sign) = self.peek()
            && let Some(op) = BinaryOp::parse(sign).filter(|op| op.precedence() >= min_precedence)
        {
            self.at += 1;
            let right = Box::new(self.binary(op.precedence() + 1)?);
            left = self.node(start, SyntaxKind::Binary(op, Box::new(left), right))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> ParseResult {
        let mut prefixes = Vec::new();
        while let Token::Symbol(sign @ ("!" | "-")) = *self.peek()
            && !self.at_negative_number()
        {
            prefixes.push((sign, self.span()));
            self.at += 1;
        }
        let start = self.span();
        let primary = self.primary()?;
        let mut syntax = self.postfix(start, primary)?;
        for (sign, start) in prefixes.into_iter().rev() {
            let kind = if sign == "!" { SyntaxKind::Not } else { SyntaxKind::Negate };
            syntax = self.node(start, kind(Box::new(syntax)))?;
        }
        Ok(syntax)
    }

    fn postfix(&mut self, start: Span, mut syntax: Syntax) -> ParseResult {
        loop {
            let kind = if self.eat(".") {
                let Token::Word(word) = *self.peek() else {
                    return Err(self.expected("a field or a method"));
                };
                let name = self.name(word.to_owned());
                if self.eat("(") {
                    let arguments = self.sequence(")", Self::expression)?;
                    SyntaxKind::Method(Box::new(syntax), name, arguments)
                } else {
                    SyntaxKind::Field(Box::new(syntax), name)
                }
            } else if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                SyntaxKind::Index(Box::new(syntax), Box::new(index))
            } else {
                return Ok(syntax);
            };
            syntax = self.node(start, kind)?;
        }
    }

    fn primary(&mut self) -> ParseResult {
        let start = self.span();
        let kind = if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        } else if self.eat("[") {
            SyntaxKind::List(self.sequence("]", Self::expression)?)
        } else if self.eat("{") {
            SyntaxKind::Record(self.sequence("}", Self::entry)?)
        } else if let Token::Word(word) = *self.peek()
            && !matches!(word, "true" | "false" | "null" | "in")
        {
            let name = self.name(word.to_owned());
            if self.eat("(") {
                SyntaxKind::Call(name, self.sequence(")", Self::expression)?)
            } else {
                SyntaxKind::Name(name.value)
            }
        } else {
            SyntaxKind::Literal(self.literal()?)
        };
        self.node(start, kind)
    }

    fn literal(&mut self) -> ParseResult<Value> {
        let sign: i8 = if self.eat("-") { -1 } else { 1 };
        let value = match self.peek() {
            Token::Word("true") => Value::Bool(true),
            Token::Word("false") => Value::Bool(false),
            Token::Word("null") => Value::Null,
            Token::String(text) => text.as_str().into(),
            Token::Double(number) => Value::Double(number * f64::from(sign)),
            Token::Int(number) => match (i128::from(*number) * i128::from(sign)).try_into() {
                Ok(number) => Value::Int(number),
                Err(_) => return Err(self.expected("a number that fits in 64 bits")),
            },
            _ => return Err(self.expected("a value")),
        };
        self.at += 1;
        Ok(value)
    }

    fn entry(&mut self) -> ParseResult<(Spanned<String>, Syntax)> {
        let name = match self.peek() {
            Token::Word(word) => (*word).to_owned(),
            Token::String(text) => text.clone(),
            Token::Symbol("{") => {
                let problem = self.expected("a field's name");
                return Err(Box::new(problem.help("an expression names values without `{{ }}`")));
            }
            _ => return Err(self.expected("a field's name")),
        };
        let name = self.name(name);
        self.expect(":")?;
        Ok((name, self.expression()?))
    }

    fn sequence<T>(&mut self, close: &str, item: Rule<Self, T>) -> ParseResult<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at_symbol(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Finishes a node that ends at the token just read.
    fn node(&self, start: Span, kind: SyntaxKind) -> ParseResult {
        let end = self.text.span_of(self.tokens[self.at - 1].1.clone());
        let syntax = Syntax::new(kind, start.to(end));
        self.within_limit(syntax.height)?;
        Ok(syntax)
    }

    fn within_limit(&self, depth: usize) -> ParseResult<()> {
        if depth <= MAX_DEPTH {
            return Ok(());
        }
        let message = format!("this expression nests or chains more than {MAX_DEPTH} operations");
        Err(limit(self.text, message))
    }

    fn name(&mut self, name: String) -> Spanned<String> {
        let span = self.span();
        self.at += 1;
        Spanned::new(name, span)
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    fn span(&self) -> Span {
        self.text.span_of(self.tokens[self.at].1.clone())
    }

    fn at_symbol(&self, wanted: &str) -> bool {
        matches!(self.peek(), Token::Symbol(sign) if *sign == wanted)
    }

    fn at_negative_number(&self) -> bool {
        let next = self.tokens.get(self.at + 1);
        self.at_symbol("-") && matches!(next, Some((Token::Int(_) | Token::Double(_), _)))
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.at_symbol(sign);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, sign: &str) -> ParseResult<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> Box<Problem> {
        let (token, range) = &self.tokens[self.at];
        let found = match token {
            Token::End => "the end of the expression".to_owned(),
            _ => format!("`{:.40}`", &self.text.value[range.clone()]),
        };
        let problem =
            Problem::new(Code::Syntax, self.span(), format!("expected {what}, found {found}"));
        Box::new(match (token, self.tokens.first()) {
            (Token::Word("and"), _) => problem.help("write `&&`"),
            (Token::Word("or"), _) => problem.help("write `||`"),
            (_, Some((Token::Word("not"), _))) => problem.help("write `!` for `not`"),
            (Token::Word(_), _) => {
                problem.help("text in an expression needs its own quotes: 'like this'")
            }
            _ => problem,
        })
    }
}
