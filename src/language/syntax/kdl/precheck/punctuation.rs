//! Where braces, `;`, `=` and `/-` may stand.

use super::{Fallible, Scanner};
use crate::language::diagnostic::{Code, Problem};
use crate::language::syntax::{MAX_NESTING, too_deep};

#[derive(Clone, Copy, Default, PartialEq)]
enum Position {
    #[default]
    BetweenNodes,
    AmongEntries,
    AfterHiddenBlock,
    AfterBlock,
}

#[derive(Default)]
struct OpenNode {
    position: Position,
    slashdash: Option<usize>,
}

struct OpenBlock {
    brace: usize,
    slashdash: Option<usize>,
    parent: OpenNode,
}

impl Scanner<'_> {
    pub(super) fn check_punctuation(&mut self) -> Fallible<()> {
        let (mut node, mut blocks) = (OpenNode::default(), Vec::<OpenBlock>::new());
        loop {
            let spaced = self.skip_space()?;
            if self.skip_line_end() || (node.position != Position::BetweenNodes && self.eat(";")) {
                self.hide_from(std::mem::take(&mut node).slashdash);
                continue;
            }
            if matches!(self.peek(), None | Some('}')) {
                self.hide_from(node.slashdash);
                let block = match (self.eat("}"), blocks.pop()) {
                    (true, Some(block)) => block,
                    (true, None) => {
                        return Err(self.error(self.at - 1, "this `}` closes nothing").into());
                    }
                    (false, Some(block)) => return Err(self.unclosed(block.brace, "`{`")),
                    (false, None) => return Ok(()),
                };
                self.hide_from(block.slashdash);
                node = block.parent;
                continue;
            }
            let slashdash = self.skip_slashdash()?;
            let is_hidden = slashdash.or(node.slashdash).is_some()
                || blocks.iter().any(|it| it.slashdash.or(it.parent.slashdash).is_some());
            match (node.position, self.peek()) {
                (Position::BetweenNodes, _) => {
                    self.skip_annotation(is_hidden)?;
                    let name = self.word("a node's name")?;
                    self.check_name(name);
                    node = OpenNode { position: Position::AmongEntries, slashdash };
                }
                (position, Some('{'))
                    if slashdash.is_some() || position != Position::AfterBlock =>
                {
                    let brace = self.at;
                    self.eat("{");
                    if blocks.len() == MAX_NESTING {
                        return Err(too_deep(self.span_from(brace), MAX_NESTING).into());
                    }
                    let has_block = slashdash.is_none() || position == Position::AfterBlock;
                    node.position =
                        if has_block { Position::AfterBlock } else { Position::AfterHiddenBlock };
                    blocks.push(OpenBlock { brace, slashdash, parent: std::mem::take(&mut node) });
                }
                (Position::AmongEntries, _) if spaced || slashdash.is_some() => {
                    self.check_entry(is_hidden)?;
                    self.hide_from(slashdash);
                }
                (Position::AmongEntries, _) => return Err(self.expected("a space")),
                _ => return Err(self.expected("a line break or `;` after the block")),
            }
        }
    }

    fn check_entry(&mut self, is_hidden: bool) -> Fallible<()> {
        let is_annotated = self.skip_annotation(is_hidden)?;
        let mut word = self.word("an argument or a key")?;
        let end = self.at;
        self.skip_space()?;
        if !is_annotated && self.eat("=") {
            self.check_name(word);
            self.skip_space()?;
            self.skip_annotation(is_hidden)?;
            word = self.word("a value after `=`")?;
        } else {
            self.at = end;
        }
        self.check_value(word);
        Ok(())
    }

    /// An annotation is valid KDL, so it does no harm in what `/-` hides.
    fn skip_annotation(&mut self, is_hidden: bool) -> Fallible<bool> {
        let start = self.at;
        if !self.eat("(") {
            return Ok(false);
        }
        self.skip_space()?;
        let name = self.word("the name of a type")?;
        self.check_name(name);
        self.skip_space()?;
        if !self.eat(")") {
            return Err(self.expected("`)`, or quotes around the whole value"));
        }
        if !is_hidden {
            let problem =
                Problem::new(Code::Syntax, name.span, "type annotations mean nothing here");
            self.problems.push(problem.help("remove it, or put the whole value in quotes"));
        }
        self.hide_from(Some(start));
        self.skip_space()?;
        Ok(true)
    }
}
