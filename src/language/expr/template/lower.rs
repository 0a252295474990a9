//! Checks the parser's tree, one file at a time, and builds the tree that is rendered.

use std::ops::Range;

use handlebars::Template as Tree;
use handlebars::template::{DecoratorTemplate, Parameter, Subexpression, TemplateElement};

use super::compiled::{Section, block_call, branch, call};
use super::helpers::{ENTER, INDENT_BLOCK, PRINT};
use super::paths::{ItemScope, Location};
use super::skeleton::Skeleton;
use super::{Include, TextComparison, tags};
use crate::language::diagnostic::{Code, Problem, Span, Spanned, Text};
use crate::language::expr::{MAX_PROBLEMS, Scope};

const MAX_INCLUDES: usize = 100;
const MAX_TAG_BYTES: usize = 64 * 1024;

pub(super) type Elements = Vec<TemplateElement>;

pub(super) struct Lowering<'a, 'i> {
    pub scope: &'a dyn Scope,
    pub problems: &'a mut Vec<Problem>,
    pub reads: Vec<Spanned<String>>,
    pub comparisons: Vec<TextComparison>,
    pub sections: Vec<Section>,
    /// The index of the section that is being built.
    pub section: usize,
    pub item_scopes: Vec<ItemScope>,
    /// The optionals that an enclosing block has found to hold a value.
    pub present: Vec<Location>,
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
    tag: Range<usize>,
    at: usize,
}

impl Cursor<'_> {
    fn next_tag(&mut self) {
        self.tag = self.skeleton.elements.pop_front().unwrap_or(self.tag.clone());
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
            comparisons: Vec::new(),
            sections: Vec::new(),
            section: 0,
            item_scopes: Vec::new(),
            present: Vec::new(),
            open_files: Vec::new(),
            tag_bytes: 0,
            includes: 0,
            depth: 0,
        }
    }

    /// Builds something in a section of its own, and gives the call that enters the section.
    pub fn in_section<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Subexpression, T) {
        let outer = std::mem::replace(&mut self.section, self.sections.len());
        let enter = call(ENTER, vec![Parameter::Literal(self.section.into())]);
        self.sections.push(Section { steps: 2, ..Section::default() });
        let built = build(self);
        self.section = outer;
        (enter, built)
    }

    pub fn branch(&mut self, build: impl FnOnce(&mut Self) -> Elements) -> Elements {
        let (enter, elements) = self.in_section(build);
        std::iter::once(*enter.element).chain(elements).collect()
    }

    fn plain_text(&mut self, text: String) -> TemplateElement {
        self.sections[self.section].bytes += text.len();
        TemplateElement::RawString(text)
    }

    pub fn file(&mut self, text: &Text) -> Elements {
        if !text.value.contains("{{") {
            return vec![self.plain_text(text.value.clone())];
        }
        let (tree, mut cursor) = match self.parse(text) {
            Ok(parsed) => parsed,
            Err(problem) => {
                self.problems.push(*problem);
                return Vec::new();
            }
        };
        self.open_files.push(text.span);
        let elements = self.elements(Some(&tree), &mut cursor);
        self.open_files.pop();
        elements
    }

    fn parse<'t>(&mut self, text: &'t Text) -> Result<(Tree, Cursor<'t>), Box<Problem>> {
        let skeleton = tags::scan(text)?;
        self.tag_bytes += skeleton.source.len();
        if self.tag_bytes > MAX_TAG_BYTES {
            let kibibytes = MAX_TAG_BYTES / 1024;
            let message = format!("the tags of this template take more than {kibibytes} KiB");
            let help = "the blanks around tags count, and so do included files";
            return Err(Problem::new(Code::Limit, text.span_of(0..0), message).help(help).into());
        }
        let tree = Tree::compile(&skeleton.source).map_err(|error| {
            invalid_tag(text.span_of(skeleton.tag_at(error.pos().unwrap_or((1, 1)))))
        })?;
        Ok((tree, Cursor { text, skeleton, tag: 0..0, at: 0 }))
    }

    pub fn elements(&mut self, tree: Option<&Tree>, cursor: &mut Cursor) -> Elements {
        let Some(tree) = tree else { return Vec::new() };
        if self.depth > tags::MAX_DEPTH {
            self.problems.push(tags::too_deep(cursor.text, cursor.tag.clone()));
            return Vec::new();
        }
        self.depth += 1;
        let lowered = tree.elements.iter().filter_map(|element| self.element(element, cursor));
        let elements = lowered.flatten().collect();
        self.depth -= 1;
        elements
    }

    fn element(&mut self, element: &TemplateElement, cursor: &mut Cursor) -> Option<Elements> {
        self.sections[self.section].steps += 1;
        match element {
            _ if self.problems.len() > MAX_PROBLEMS => return None,
            TemplateElement::RawString(text) => {
                return Some(vec![self.plain_text(cursor.skeleton.restore(text))]);
            }
            TemplateElement::Comment(_) => return None,
            _ => cursor.next_tag(),
        }
        match element {
            TemplateElement::Expression(tag) | TemplateElement::HtmlExpression(tag) => {
                Some(vec![*call(PRINT, vec![self.expression(tag, cursor).parameter]).element])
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
    pub fn skip(&mut self, tree: Option<&Tree>, cursor: &mut Cursor) {
        let before = self.problems.len();
        self.elements(tree, cursor);
        self.problems.truncate(before);
    }

    fn included(&mut self, partial: &DecoratorTemplate, cursor: &mut Cursor) -> Option<Elements> {
        let has_arguments = !partial.params.is_empty() || !partial.hash.is_empty();
        let (Parameter::Name(name), false) = (&partial.name, has_arguments) else {
            let message = r#"an include takes only a file's name: `{{> "file.md"}}`"#;
            self.unsupported(cursor.tag(), message);
            return None;
        };
        let name = name.trim_matches('\'');
        if self.tag_bytes > MAX_TAG_BYTES {
            return None;
        }
        let name = Spanned::new(name.to_owned(), cursor.span_of_word(name));
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            if self.includes == MAX_INCLUDES + 1 {
                let message =
                    format!("this template includes more than {MAX_INCLUDES} files in all");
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
        if cursor.indent().is_empty() {
            return Some(body);
        }
        let indent = vec![Parameter::Literal(cursor.indent().into())];
        Some(vec![*block_call(INDENT_BLOCK, indent, |tag| tag.template = branch(body)).element])
    }

    pub fn unsupported(&mut self, span: Span, message: &str) {
        self.problems.push(Problem::new(Code::Syntax, span, message));
    }
}

fn invalid_tag(tag: Span) -> Problem {
    let help = format!(
        "a tag holds a name, or a helper with its arguments; compute anything else in a `let`; {}",
        tags::ESCAPE_HINT
    );
    Problem::new(Code::Syntax, tag, "this tag is not valid Handlebars").help(help)
}
