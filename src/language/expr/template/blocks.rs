//! `#if`, `#unless`, `#each` and `#with`.

use handlebars::template::{BlockParam, HelperTemplate};

use super::arguments::Argument;
use super::lower::{Cursor, Lowering};
use super::node::{Block, Helper, Node, Operand, Place};
use super::paths::Frame;
use crate::language::diagnostic::Problem;
use crate::language::expr::Type;

impl Lowering<'_, '_> {
    pub fn block(&mut self, block: &HelperTemplate, cursor: &mut Cursor) -> Option<Node> {
        let name = block.name.as_name().unwrap_or_default();
        let span = cursor.span_of_word(name);
        let (Some(kind), [subject], true) =
            (Block::written(name), &block.params[..], block.hash.is_empty())
        else {
            if Block::written(name).is_some() {
                let message =
                    format!("`#{name}` takes one argument; a test is written like `(eq a b)`");
                self.unsupported(cursor.tag(), &message);
            } else {
                let known = Block::ALL.iter().map(|block| block.name());
                self.problems.push(Problem::unknown_name("block", name, span, known));
            }
            self.skip(block.template.as_ref(), cursor);
            self.skip(block.inverse.as_ref(), cursor);
            return None;
        };
        let subject = self.argument(subject, cursor);
        let names = self.block_names(kind, block, cursor);
        let (frames, present) = (self.frames.len(), self.present.len());
        if let Some(frame) = self.frame(kind, &subject, names) {
            self.frames.push(frame);
        }
        implied(&subject.operand, kind != Block::Unless, &mut self.present);
        let body = self.nodes(block.template.as_ref(), cursor);
        self.frames.truncate(frames);
        self.present.truncate(present);
        implied(&subject.operand, kind == Block::Unless, &mut self.present);
        let otherwise = self.nodes(block.inverse.as_ref(), cursor);
        self.present.truncate(present);
        Some(Node::Block { kind, subject: subject.operand, body, otherwise })
    }

    /// The names after `as`.
    fn block_names(&mut self, kind: Block, block: &HelperTemplate, cursor: &Cursor) -> Vec<String> {
        let names = match &block.block_param {
            Some(BlockParam::Single(item)) => vec![item],
            Some(BlockParam::Pair((item, key))) => vec![item, key],
            _ => Vec::new(),
        };
        if !matches!((kind, names.len()), (_, 0) | (Block::With, 1) | (Block::Each, _)) {
            self.unsupported(
                cursor.tag(),
                &format!("`#{kind}` cannot give that many names with `as`"),
            );
        }
        names.iter().filter_map(|name| name.as_name()).map(str::to_owned).collect()
    }

    fn frame(&mut self, kind: Block, subject: &Argument, names: Vec<String>) -> Option<Frame> {
        let (item, key) = match (kind, subject.ty.required()) {
            (Block::If | Block::Unless, _) => return None,
            (Block::With, ty) => (ty.clone(), None),
            (Block::Each, Type::List(item)) => ((**item).clone(), Some(Type::Int)),
            (Block::Each, Type::Map(item)) => ((**item).clone(), Some(Type::String)),
            (Block::Each, _) => {
                self.refuse(subject, "a list or a map");
                (Type::Unknown, Some(Type::Unknown))
            }
        };
        Some(Frame { item, key, names })
    }
}

/// Adds the places that must hold a value if `condition` comes out as `holds`.
fn implied(condition: &Operand, holds: bool, present: &mut Vec<Place>) {
    match (condition, holds) {
        (Operand::Place(place), true) => present.push(place.clone()),
        (Operand::Helper(Helper::And, all), true) | (Operand::Helper(Helper::Or, all), false) => {
            all.iter().for_each(|each| implied(each, holds, present));
        }
        (Operand::Helper(Helper::Not, all), _) => {
            all.iter().for_each(|each| implied(each, !holds, present))
        }
        (Operand::Helper(Helper::Ne, pair), true) | (Operand::Helper(Helper::Eq, pair), false) => {
            if let [Operand::Place(place), Operand::Literal(other)] = &pair[..]
                && other.is_null()
            {
                present.push(place.clone());
            }
        }
        _ => {}
    }
}
