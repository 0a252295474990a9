//! Types as a spec writes them.

use std::collections::BTreeMap;

use super::{MAX_TYPE_DEPTH, Type};
use crate::language::diagnostic::{Code, Problem, Span, Text};

const SYNTAX_HELP: &str = "a type is written like `string`, `list<path>`, `int?` or `{id: int}`";

impl Type {
    pub const BUILT_IN: [&'static str; 7] =
        ["string", "int", "bool", "double", "path", "list", "map"];

    /// `known` lists the names that `named` answers to, for suggestions.
    pub fn parse(
        text: &Text,
        named: &dyn Fn(&str) -> Option<Type>,
        known: &[String],
        problems: &mut Vec<Problem>,
    ) -> Type {
        let mut parser = Parser { text, at: 0, named, known, problems };
        match parser.ty(0) {
            Some(ty) if !ty.is_within_limits() => {
                let message = "this type is too large once the names in it are written out";
                problems.push(Problem::new(Code::Limit, text.span, message));
                Type::Unknown
            }
            Some(ty) if parser.rest().is_empty() => ty,
            Some(_) => parser.expected("the end of the type").unwrap_or(Type::Unknown),
            None => Type::Unknown,
        }
    }
}

/// Its methods give `None` after a mistake that they cannot read past.
struct Parser<'a> {
    text: &'a Text,
    at: usize,
    named: &'a dyn Fn(&str) -> Option<Type>,
    known: &'a [String],
    problems: &'a mut Vec<Problem>,
}

impl<'a> Parser<'a> {
    fn ty(&mut self, depth: usize) -> Option<Type> {
        if depth > MAX_TYPE_DEPTH {
            let message = format!("this type nests more than {MAX_TYPE_DEPTH} levels deep");
            self.problems.push(Problem::new(Code::Limit, self.text.span, message));
            return None;
        }
        let ty = if self.eat('{') { self.record(depth)? } else { self.name(depth)? };
        Some(if self.eat('?') { Type::optional(ty) } else { ty })
    }

    fn name(&mut self, depth: usize) -> Option<Type> {
        let (name, span) = self.word("a type")?;
        Some(match name {
            "string" => Type::String,
            "int" => Type::Int,
            "bool" => Type::Bool,
            "double" => Type::Double,
            "path" => Type::Path,
            "list" => Type::list(self.argument(depth)?),
            "map" => Type::map(self.argument(depth)?),
            _ if let Some(ty) = (self.named)(name) => ty,
            // A workflow's own types may have these two names.
            "duration" => Type::Duration,
            "session" => Type::session(),
            _ => {
                let known = Type::BUILT_IN
                    .into_iter()
                    .chain(["duration", "session"])
                    .chain(self.known.iter().map(String::as_str));
                self.problems.push(Problem::unknown_name("type", name, span, known));
                if self.rest().starts_with('<') {
                    self.argument(depth)?;
                }
                Type::Unknown
            }
        })
    }

    fn argument(&mut self, depth: usize) -> Option<Type> {
        self.expect('<')?;
        let ty = self.ty(depth + 1)?;
        self.expect('>')?;
        Some(ty)
    }

    fn record(&mut self, depth: usize) -> Option<Type> {
        let mut fields = BTreeMap::new();
        while !self.eat('}') {
            let (name, span) = self.word("a field's name")?;
            self.expect(':')?;
            if fields.insert(name.to_owned(), self.ty(depth + 1)?).is_some() {
                let message = format!("the field `{name}` is given twice");
                self.problems.push(Problem::new(Code::Duplicate, span, message));
            }
            if !self.eat(',') && !self.rest().starts_with('}') {
                return self.expected("`,` or `}`");
            }
        }
        Some(Type::of_fields(fields))
    }

    fn word(&mut self, what: &str) -> Option<(&'a str, Span)> {
        let rest = self.rest();
        let word = rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').next()?;
        if word.is_empty() {
            return self.expected(what);
        }
        self.at += word.len();
        Some((word, self.text.span_of(self.at - word.len()..self.at)))
    }

    fn rest(&mut self) -> &'a str {
        let rest = self.text.value[self.at..].trim_start();
        self.at = self.text.value.len() - rest.len();
        rest
    }

    fn eat(&mut self, symbol: char) -> bool {
        let found = self.rest().starts_with(symbol);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, symbol: char) -> Option<()> {
        if self.eat(symbol) { Some(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let next = self.rest().chars().next();
        let found = next.map_or("nothing more".to_owned(), |c| format!("`{c}`"));
        let span = self.text.span_of(self.at..self.at + next.map_or(0, char::len_utf8));
        let message = format!("expected {what}, found {found}");
        self.problems.push(Problem::new(Code::Syntax, span, message).help(SYNTAX_HELP));
        None
    }
}
