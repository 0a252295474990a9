//! `#if`, `#unless`, `#each` and `#with`.

use handlebars::template::{BlockParam, HelperTemplate, Parameter, TemplateElement};

use super::arguments::Argument;
use super::lower::{Cursor, Lowering};
use super::paths::{Frame, item_name, key_name};
use super::program::{block_call, branch};
use crate::language::diagnostic::Problem;
use crate::language::expr::Type;
use crate::language::expr::keywords::keywords;

keywords! {
    Block { If "if", Unless "unless", Each "each", With "with", }
}

impl Lowering<'_, '_> {
    pub fn block(
        &mut self,
        block: &HelperTemplate,
        cursor: &mut Cursor,
    ) -> Option<TemplateElement> {
        let name = block.name.as_name().unwrap_or_default();
        let span = cursor.span_of_word(name);
        let (Some(kind), [subject], true) =
            (Block::parse(name), &block.params[..], block.hash.is_empty())
        else {
            if Block::parse(name).is_some() {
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
        if kind != Block::Each {
            self.load_size_only(&subject);
        }
        self.present.extend_from_slice(subject.present_if(kind != Block::Unless));
        let body = self.branch(|it| it.elements(block.template.as_ref(), cursor));
        self.frames.truncate(frames);
        self.present.truncate(present);
        self.present.extend_from_slice(subject.present_if(kind == Block::Unless));
        let inverse = block.inverse.as_ref();
        let otherwise = inverse.map(|tree| self.branch(|it| it.elements(Some(tree), cursor)));
        self.present.truncate(present);
        let (item, key) = (Parameter::Name(item_name(frames)), Parameter::Name(key_name(frames)));
        let call = block_call(kind.name(), vec![subject.parameter], |tag| {
            (tag.template, tag.inverse) = (branch(body), otherwise.and_then(branch));
            tag.block_param = Some(match kind {
                Block::Each => BlockParam::Pair((item, key)),
                _ => BlockParam::Single(item),
            });
        });
        Some(*call.element)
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
        let input = subject.input.filter(|_| kind == Block::With);
        let input = input.map(|index| self.sections[self.section].inputs[index].clone());
        let computed = !matches!(subject.parameter, Parameter::Path(_));
        Some(Frame { item, key, names, input, computed })
    }
}
