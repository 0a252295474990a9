//! `#if`, `#unless`, `#each` and `#with`.

use handlebars::template::{BlockParam, HelperTemplate, Parameter};

use super::arguments::Argument;
use super::compiled::{block_call, branch};
use super::lower::{Cursor, Elements, Lowering};
use super::paths::{ItemScope, item_name, key_name};
use crate::language::diagnostic::Problem;
use crate::language::expr::Type;
use crate::language::expr::keywords::keywords;

keywords! {
    BlockKind { If "if", Unless "unless", Each "each", With "with", }
}

impl Lowering<'_, '_> {
    pub fn block(&mut self, block: &HelperTemplate, cursor: &mut Cursor) -> Option<Elements> {
        let name = block.name.as_name().unwrap_or_default();
        let span = cursor.span_of_word(name);
        let (Some(kind), [subject], true) =
            (BlockKind::parse(name), &block.params[..], block.hash.is_empty())
        else {
            if BlockKind::parse(name).is_some() {
                let message =
                    format!("`#{name}` takes one argument; a test is written like `(eq a b)`");
                self.unsupported(cursor.tag(), &message);
            } else {
                let known = BlockKind::ALL.iter().map(|block| block.name());
                self.problems.push(Problem::unknown_name("block", name, span, known));
            }
            self.skip(block.template.as_ref(), cursor);
            self.skip(block.inverse.as_ref(), cursor);
            return None;
        };
        let subject = self.argument(subject, cursor);
        let names = block_names(block);
        if !matches!((kind, names.len()), (_, 0) | (BlockKind::With, 1) | (BlockKind::Each, _)) {
            let message = format!("`#{kind}` cannot give that many names with `as`");
            self.unsupported(cursor.tag(), &message);
        }
        let (item_scopes, present) = (self.item_scopes.len(), self.present.len());
        if matches!(kind, BlockKind::Each | BlockKind::With) {
            self.enter_item(kind, &subject, names);
        }
        if kind != BlockKind::Each {
            self.load_size_only(&subject);
        }
        self.present.extend_from_slice(subject.present_if(kind != BlockKind::Unless));
        let body = self.branch(|it| it.elements(block.template.as_ref(), cursor));
        self.item_scopes.truncate(item_scopes);
        self.present.truncate(present);
        self.present.extend_from_slice(subject.present_if(kind == BlockKind::Unless));
        let inverse = block.inverse.as_ref();
        let otherwise = inverse.map(|tree| self.branch(|it| it.elements(Some(tree), cursor)));
        self.present.truncate(present);
        let (item, key) =
            (Parameter::Name(item_name(item_scopes)), Parameter::Name(key_name(item_scopes)));
        let call = block_call(kind.name(), vec![subject.parameter], |tag| {
            (tag.template, tag.inverse) = (branch(body), otherwise.and_then(branch));
            tag.block_param = Some(match kind {
                BlockKind::Each => BlockParam::Pair((item, key)),
                _ => BlockParam::Single(item),
            });
        });
        Some(vec![*call.element])
    }

    fn enter_item(&mut self, kind: BlockKind, subject: &Argument, names: Vec<String>) {
        let (item, key) = match (kind, subject.ty.required()) {
            (BlockKind::With, ty) => (ty.clone(), None),
            (_, Type::List(item)) => ((**item).clone(), Some(Type::Int)),
            (_, Type::Map(item)) => ((**item).clone(), Some(Type::String)),
            _ => {
                self.require(subject, false, "a list or a map");
                (Type::Unknown, Some(Type::Unknown))
            }
        };
        let input = subject.input.filter(|_| kind == BlockKind::With);
        let input = input.map(|index| self.sections[self.section].inputs[index].clone());
        let computed = !matches!(subject.parameter, Parameter::Path(_));
        self.item_scopes.push(ItemScope { item, key, names, input, computed });
    }
}

/// The names after `as`.
fn block_names(block: &HelperTemplate) -> Vec<String> {
    let names = match &block.block_param {
        Some(BlockParam::Single(item)) => vec![item],
        Some(BlockParam::Pair((item, key))) => vec![item, key],
        _ => Vec::new(),
    };
    names.iter().filter_map(|name| name.as_name()).map(str::to_owned).collect()
}
