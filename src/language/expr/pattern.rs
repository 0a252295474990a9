//! Regular expressions. One is checked by its syntax alone, which costs far less than compiling it.

use std::fmt::Display;

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSet, ClassSetItem, Flag, FlagsItemKind};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_LENGTH: usize = 10_000;
const MAX_SIZE: usize = 1 << 20;
const MAX_DEPTH: u32 = 32;
const MAX_FOLDED_CLASSES: usize = 100;
const TOO_LARGE: &str = "the regular expression is too large; use smaller repeat counts";
/// An estimate, for one state of the compiled form.
const STATE_BYTES: usize = 64;

pub(super) struct Measure {
    /// About how many bytes the pattern takes once it is compiled.
    pub size: usize,
    /// How many classes it has that reach beyond ASCII.
    pub unicode_classes: usize,
    /// Those that compiling may have to fold, which visits up to every character there is.
    pub folded_classes: usize,
}

pub(super) fn measure(pattern: &str) -> Result<Measure, String> {
    if pattern.len() > MAX_LENGTH {
        return Err(format!("the regular expression is longer than {MAX_LENGTH} bytes"));
    }
    let invalid = |reason: &dyn Display| format!("the regular expression is not valid: {reason}");
    let parsed = ast::parse::ParserBuilder::new().nest_limit(MAX_DEPTH).build().parse(pattern);
    let mut syntax = parsed.map_err(|error| invalid(error.kind()))?;
    let mut classes = Classes::default();
    classes.count_and_drop_case_flags(&mut syntax);
    let folded_classes = if classes.ignores_case { classes.foldable } else { 0 };
    if folded_classes > MAX_FOLDED_CLASSES {
        return Err(format!(
            "the regular expression ignores case and has more than {MAX_FOLDED_CLASSES} Unicode classes"
        ));
    }
    let tree = Translator::new().translate(pattern, &syntax);
    let size = states(&tree.map_err(|error| invalid(error.kind()))?).saturating_mul(STATE_BYTES);
    let measure =
        Measure { size, unicode_classes: classes.foldable + classes.bare, folded_classes };
    if size <= MAX_SIZE { Ok(measure) } else { Err(TOO_LARGE.into()) }
}

#[derive(Default)]
struct Classes {
    ignores_case: bool,
    foldable: usize,
    /// `\w`, `\d` and `\s` outside brackets, which hold both cases already.
    bare: usize,
}

impl Classes {
    /// Without the flag `i` the size is much the same, and nothing has to be folded to learn it.
    fn count_and_drop_case_flags(&mut self, syntax: &mut Ast) {
        let parts = match syntax {
            Ast::Flags(set) => return self.drop_case_flag(&mut set.flags),
            Ast::ClassPerl(_) => return self.bare += 1,
            Ast::ClassUnicode(_) => return self.foldable += 1,
            Ast::ClassBracketed(class) => return self.foldable += unicode_classes(&class.kind),
            Ast::Group(group) => {
                if let ast::GroupKind::NonCapturing(flags) = &mut group.kind {
                    self.drop_case_flag(flags);
                }
                std::slice::from_mut(&mut *group.ast)
            }
            Ast::Repetition(repetition) => std::slice::from_mut(&mut *repetition.ast),
            Ast::Alternation(alternation) => &mut alternation.asts,
            Ast::Concat(concat) => &mut concat.asts,
            _ => return,
        };
        parts.iter_mut().for_each(|part| self.count_and_drop_case_flags(part));
    }

    fn drop_case_flag(&mut self, flags: &mut ast::Flags) {
        self.ignores_case |= flags.flag_state(Flag::CaseInsensitive) == Some(true);
        flags.items.retain(|item| item.kind != FlagsItemKind::Flag(Flag::CaseInsensitive));
    }
}

fn unicode_classes(set: &ClassSet) -> usize {
    fn in_item(item: &ClassSetItem) -> usize {
        match item {
            ClassSetItem::Empty(_) | ClassSetItem::Literal(_) => 0,
            ClassSetItem::Range(range) => usize::from(!range.end.c.is_ascii()),
            ClassSetItem::Ascii(class) => usize::from(class.negated),
            ClassSetItem::Unicode(_) | ClassSetItem::Perl(_) => 1,
            ClassSetItem::Bracketed(inner) => 1 + unicode_classes(&inner.kind),
            ClassSetItem::Union(union) => union.items.iter().map(in_item).sum(),
        }
    }
    match set {
        ClassSet::Item(item) => in_item(item),
        ClassSet::BinaryOp(op) => unicode_classes(&op.lhs) + unicode_classes(&op.rhs),
    }
}

/// For a pattern that [`measure`] has passed. The margin is for the error of its estimate.
pub(super) fn compile(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).size_limit(32 * MAX_SIZE).nest_limit(MAX_DEPTH).build();
    built.map_err(|_| TOO_LARGE.to_owned())
}

fn states(tree: &Hir) -> usize {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(bytes) => bytes.0.len(),
        HirKind::Class(Class::Bytes(class)) => 1 + class.ranges().len(),
        // A range outside ASCII needs a state for each byte of several UTF-8 sequences.
        HirKind::Class(Class::Unicode(class)) => {
            class.ranges().len() + if class.is_ascii() { 1 } else { 14 }
        }
        HirKind::Repetition(repeat) => {
            let times = repeat.max.unwrap_or(repeat.min).max(1) as usize;
            states(&repeat.sub).saturating_add(1).saturating_mul(times)
        }
        HirKind::Capture(group) => states(&group.sub).saturating_add(2),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(states).fold(1, usize::saturating_add)
        }
    }
}
