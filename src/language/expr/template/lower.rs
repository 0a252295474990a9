//! Walks the parser's tree, one file at a time.

use std::collections::VecDeque;
use std::ops::Range;

use handlebars::template::{DecoratorTemplate, Parameter, TemplateElement};

use super::node::{Node, Place};
use super::paths::Frame;
use super::skeleton::Skeleton;
use super::{Include, tags};
use crate::language::diagnostic::{Code, Problem, Span, Spanned, Text};
use crate::language::expr::{MOST_PROBLEMS, Scope};

const MOST_INCLUDES: usize = 100;
const MOST_TAG_BYTES: usize = 64 * 1024;

pub(super) struct Lowering<'a, 'i> {
    pub scope: &'a dyn Scope,
    pub problems: &'a mut Vec<Problem>,
    pub reads: Vec<Spanned<String>>,
    pub frames: Vec<Frame>,
    /// The optionals that an enclosing block has found to hold a value.
    pub present: Vec<Place>,
    /// How much the parser has been given.
    pub tag_bytes: usize,
    include: &'a mut Include<'i>,
    /// Each text that is being included.
    open_files: Vec<Span>,
    includes: usize,
    depth: usize,
}

/// Keeps the walk's place in the text, so that each word has a span.
pub(super) struct Cursor<'t> {
    text: &'t Text,
    skeleton: Skeleton<'t>,
    coming: VecDeque<Range<usize>>,
    tag: Range<usize>,
    at: usize,
}

impl Cursor<'_> {
    fn next_tag(&mut self) {
        self.tag = self.coming.pop_front().unwrap_or(self.tag.clone());
        self.at = self.tag.start;
    }

    pub fn tag(&self) -> Span {
        self.text.span_of(self.tag.clone())
    }

    /// The next place in this tag where `word` stands.
    pub fn word(&mut self, word: &str) -> Option<Range<usize>> {
        let start = self.at + self.text.value[self.at..self.tag.end].find(word)?;
        self.at = start + word.len();
        Some(start..self.at)
    }

    pub fn span(&self, range: Option<Range<usize>>) -> Span {
        self.text.span_of(range.unwrap_or(self.tag.clone()))
    }

    pub fn span_of_word(&mut self, word: &str) -> Span {
        let range = self.word(word);
        self.span(range)
    }

    /// The blanks before a tag that has its line to itself.
    fn indent(&self) -> &str {
        let before = self.text.value[..self.tag.start].rsplit('\n').next().unwrap_or_default();
        let after = self.text.value[self.tag.end..].lines().next().unwrap_or_default();
        if before.trim().is_empty() && after.trim().is_empty() { before } else { "" }
    }
}

impl<'a, 'i> Lowering<'a, 'i> {
    pub fn new(
        scope: &'a dyn Scope,
        include: &'a mut Include<'i>,
        problems: &'a mut Vec<Problem>,
    ) -> Self {
        Self {
            scope,
            problems,
            include,
            reads: Vec::new(),
            frames: Vec::new(),
            present: Vec::new(),
            open_files: Vec::new(),
            tag_bytes: 0,
            includes: 0,
            depth: 0,
        }
    }

    pub fn file(&mut self, text: &Text) -> Vec<Node> {
        if !text.value.contains("{{") {
            return vec![Node::Text(text.value.clone())];
        }
        let (tree, tags::Tags { elements: coming, skeleton }) = match self.parse(text) {
            Ok(parsed) => parsed,
            Err(problem) => {
                self.problems.push(*problem);
                return Vec::new();
            }
        };
        self.open_files.push(text.span);
        let nodes =
            self.nodes(Some(&tree), &mut Cursor { text, skeleton, coming, tag: 0..0, at: 0 });
        self.open_files.pop();
        nodes
    }

    fn parse<'t>(
        &mut self,
        text: &'t Text,
    ) -> Result<(handlebars::Template, tags::Tags<'t>), Box<Problem>> {
        let tags = tags::scan(text)?;
        self.tag_bytes += tags.skeleton.source.len();
        if self.tag_bytes > MOST_TAG_BYTES {
            let message =
                format!("the tags of this template take more than {} KiB", MOST_TAG_BYTES / 1024);
            let problem = Problem::new(Code::Limit, text.span_of(0..0), message);
            return Err(problem
                .help("the blanks around tags count, and so do included files")
                .into());
        }
        match handlebars::Template::compile(&tags.skeleton.source) {
            Ok(tree) => Ok((tree, tags)),
            Err(error) => {
                let tag = tags.skeleton.tag_at(error.pos().unwrap_or((1, 1)));
                Err(unreadable(text.span_of(tag)).into())
            }
        }
    }

    pub fn nodes(&mut self, tree: Option<&handlebars::Template>, cursor: &mut Cursor) -> Vec<Node> {
        let Some(tree) = tree else { return Vec::new() };
        if self.depth > tags::DEEPEST {
            self.problems.push(tags::too_deep(cursor.text, cursor.tag.clone()));
            return Vec::new();
        }
        self.depth += 1;
        let nodes = tree.elements.iter().filter_map(|element| self.node(element, cursor)).collect();
        self.depth -= 1;
        nodes
    }

    fn node(&mut self, element: &TemplateElement, cursor: &mut Cursor) -> Option<Node> {
        match element {
            _ if self.problems.len() > MOST_PROBLEMS => return None,
            TemplateElement::RawString(text) => {
                return Some(Node::Text(cursor.skeleton.restore(text)));
            }
            TemplateElement::Comment(_) => return None,
            _ => cursor.next_tag(),
        }
        match element {
            TemplateElement::Expression(tag) | TemplateElement::HtmlExpression(tag) => {
                Some(Node::Print(self.expression(tag, cursor).operand))
            }
            TemplateElement::HelperBlock(block) => self.block(block, cursor),
            TemplateElement::PartialExpression(partial) => self.included(partial, cursor),
            other => {
                self.unsupported(cursor.tag(), "decorators and partial blocks are not supported");
                if let TemplateElement::DecoratorBlock(block)
                | TemplateElement::PartialBlock(block) = other
                {
                    self.skip(block.template.as_ref(), cursor);
                }
                None
            }
        }
    }

    /// Passes over the inside of a block whose meaning is unknown.
    pub fn skip(&mut self, tree: Option<&handlebars::Template>, cursor: &mut Cursor) {
        let before = self.problems.len();
        self.nodes(tree, cursor);
        self.problems.truncate(before);
    }

    fn included(&mut self, partial: &DecoratorTemplate, cursor: &mut Cursor) -> Option<Node> {
        let name = match &partial.name {
            Parameter::Name(name) if partial.params.is_empty() && partial.hash.is_empty() => {
                name.trim_matches('\'')
            }
            _ => {
                self.unsupported(
                    cursor.tag(),
                    r#"an include takes only a file's name: `{{> "file.md"}}`"#,
                );
                return None;
            }
        };
        if self.tag_bytes > MOST_TAG_BYTES {
            return None;
        }
        let name = Spanned::new(name.to_owned(), cursor.span_of_word(name));
        self.includes += 1;
        if self.includes > MOST_INCLUDES {
            if self.includes == MOST_INCLUDES + 1 {
                let message =
                    format!("this template includes more than {MOST_INCLUDES} files in all");
                self.problems.push(Problem::new(Code::Limit, name.span, message));
            }
            return None;
        }
        let text = (self.include)(&name, self.problems)?;
        if self.open_files.contains(&text.span) {
            let message = format!("`{}` ends up including itself", name.value);
            self.problems.push(Problem::new(Code::Recursion, name.span, message));
            return None;
        }
        let before = self.problems.len();
        let body = self.file(&text);
        for problem in self.problems.iter_mut().skip(before).filter(|p| p.related.is_empty()) {
            problem.related.push(Spanned::new("included here".to_owned(), name.span));
        }
        Some(Node::Include { indent: cursor.indent().to_owned(), body })
    }

    pub fn unsupported(&mut self, span: Span, message: &str) {
        self.problems.push(Problem::new(Code::Syntax, span, message));
    }
}

fn unreadable(tag: Span) -> Problem {
    let help = format!(
        "a tag holds a name, or a helper with its arguments; compute anything else in a `let`; {}",
        tags::ESCAPE_HINT
    );
    Problem::new(Code::Syntax, tag, "this tag is not valid Handlebars").help(help)
}
