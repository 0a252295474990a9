//! Nodes, with their arguments, keys and blocks.

use super::space::is_invisible;
use super::words::Word;
use super::{Fallible, Reader};
use crate::language::diagnostic::{Code, Problem, Spanned};
use crate::language::syntax::{MOST_NESTING, Node, Prop, too_deep};

impl Reader<'_> {
    pub(super) fn document(&mut self) -> Fallible<Vec<Node>> {
        if let Some((at, found)) = self.text.char_indices().find(|(_, c)| is_invisible(*c)) {
            let escape = found.escape_unicode();
            let problem = self.mistake(at, format!("KDL forbids the invisible character {escape}"));
            return Err(problem.help(format!("remove it, or in a string write `{escape}`")).into());
        }
        let nodes = self.nodes(0)?;
        match self.peek() {
            Some(_) => Err(self.mistake(self.at, "this `}` closes nothing").into()),
            None => Ok(nodes),
        }
    }

    /// Reads up to a `}` or the end of the text.
    fn nodes(&mut self, depth: usize) -> Fallible<Vec<Node>> {
        let mut nodes = Vec::new();
        loop {
            self.lines()?;
            if matches!(self.peek(), None | Some('}')) {
                return Ok(nodes);
            }
            let dashed = self.slashdash()?;
            let node = self.node(depth, dashed)?;
            nodes.extend((!dashed).then_some(node));
        }
    }

    fn node(&mut self, depth: usize, ignored: bool) -> Fallible<Node> {
        let slips = self.slips.len();
        self.annotation()?;
        let name = self.word("a node's name")?;
        let name = self.name(name);
        let mut node = Node { name, args: Vec::new(), props: Vec::new(), children: Vec::new() };
        let (mut after_block, mut has_children) = (false, false);
        loop {
            let spaced = self.space()?;
            if self.line_end() || self.eat(";") || matches!(self.peek(), None | Some('}')) {
                self.excuse_annotations(slips, ignored);
                return Ok(node);
            }
            let (slips, dashed) = (self.slips.len(), self.slashdash()?);
            if self.peek() == Some('{') && (dashed || !has_children) {
                let children = self.block(depth)?;
                after_block = true;
                if !dashed {
                    (node.children, has_children) = (children, true);
                }
            } else if after_block {
                return Err(self.expected("a line break or `;` after the block").into());
            } else if !spaced && !dashed {
                return Err(self.expected("a space").into());
            } else {
                self.entry((!dashed).then_some(&mut node))?;
            }
            self.excuse_annotations(slips, dashed);
        }
    }

    fn block(&mut self, depth: usize) -> Fallible<Vec<Node>> {
        let start = self.at;
        self.eat("{");
        if depth == MOST_NESTING {
            return Err(too_deep(self.since(start), MOST_NESTING).into());
        }
        let nodes = self.nodes(depth + 1)?;
        if self.eat("}") { Ok(nodes) } else { Err(self.unclosed(start, "`{`").into()) }
    }

    /// Reads an argument, or a key with its value, into the node if there is one.
    fn entry(&mut self, node: Option<&mut Node>) -> Fallible<()> {
        let annotated = self.annotation()?;
        let mut word = self.word("an argument or a key")?;
        let end = self.at;
        self.space()?;
        let mut key = None;
        if !annotated && self.eat("=") {
            key = Some(self.name(word));
            self.space()?;
            self.annotation()?;
            word = self.word("a value after `=`")?;
        } else {
            self.at = end;
        }
        let value = self.value(word);
        match (node, key) {
            (Some(node), Some(key)) => node.props.push(Prop { key, value }),
            (Some(node), None) => node.args.push(value),
            (None, _) => {}
        }
        Ok(())
    }

    fn annotation(&mut self) -> Fallible<bool> {
        if !self.eat("(") {
            return Ok(false);
        }
        self.space()?;
        let word: Word = self.word("the name of a type")?;
        let Spanned { span, .. } = self.name(word);
        self.space()?;
        if !self.eat(")") {
            return Err(self.expected("`)`, or quotes around the whole value").into());
        }
        let problem = Problem::new(Code::Syntax, span, ANNOTATION);
        self.slips.push(problem.help("remove it, or put the whole value in quotes"));
        self.space()?;
        Ok(true)
    }

    /// An annotation is valid KDL, so it does no harm in what `/-` comments out.
    fn excuse_annotations(&mut self, from: usize, dashed: bool) {
        if dashed {
            self.slips.extract_if(from.., |slip| slip.message == ANNOTATION).for_each(drop);
        }
    }
}

const ANNOTATION: &str = "type annotations mean nothing here";
