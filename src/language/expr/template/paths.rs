//! Resolves paths such as `title`, `../this.id`, `@root.task` and `@index`.

use std::ops::Range;

use handlebars::template::Parameter;
use handlebars::{Path, PathSeg};

use super::arguments::Argument;
use super::compiled::{SectionInput, call, input_path};
use super::helpers::COPY;
use super::lower::{Cursor, Lowering};
use crate::language::diagnostic::{Alternatives, Code, Problem, Span, Spanned};
use crate::language::expr::check::unknown_field;
use crate::language::expr::{MAX_PROBLEMS, NameKind, Type};

/// An enclosing `#each` or `#with`.
pub(super) struct ItemScope {
    pub item: Type,
    /// The type of `@key`, in an `#each`.
    pub key: Option<Type>,
    /// The names after `as`: the item's, then the key's.
    pub names: Vec<String>,
    /// What a `#with` stands for, if it is an input. Then only the fields that are read are loaded.
    pub input: Option<SectionInput>,
    /// Whether the item is the result of a helper.
    pub computed: bool,
}

/// A resolved path.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Location {
    root: Root,
    segments: Vec<String>,
}

/// The numbers count enclosing `#each` and `#with` blocks, from the outermost.
#[derive(Debug, Clone, PartialEq)]
enum Root {
    Value(String),
    Item(usize),
    Key(usize),
    /// `@index`, `@first` or `@last`.
    Position(usize, &'static str),
}

/// Each block names its item and its key by its depth, so that no name hides another.
pub(super) fn item_name(depth: usize) -> String {
    format!("item{depth}")
}

pub(super) fn key_name(depth: usize) -> String {
    format!("key{depth}")
}

type Segment = Spanned<String>;
type Resolved = (Location, Type);
/// Where a path starts, its type there, and how many of its segments that took.
type Start = Option<(Root, Type, usize)>;

impl Lowering<'_, '_> {
    pub fn path(&mut self, written: &str, cursor: &mut Cursor) -> Argument {
        let range = cursor.word(written);
        let span = cursor.span(range.clone());
        let segment = |part: Range<usize>| {
            let place = range.as_ref().map(|path| path.start + part.start..path.start + part.end);
            Spanned::new(written[part].into(), cursor.span(place))
        };
        let segments: Vec<Segment> = split(written).into_iter().map(segment).collect();
        let Some((location, ty)) = self.resolve(written, &segments, span) else {
            return Argument::invalid(span);
        };
        let (parameter, input) = self.parameter(&location);
        let present = [Vec::new(), vec![location.clone()]];
        Argument { parameter, ty, span, location: Some(location), input, present }
    }

    /// How the renderer reaches a location, and its index if it is an input.
    fn parameter(&mut self, Location { root, segments }: &Location) -> (Parameter, Option<usize>) {
        let through_block = |name: String, is_copied: bool| {
            let segments =
                std::iter::once(name).chain(segments.clone()).map(PathSeg::Named).collect();
            let path = Parameter::Path(Path::Relative((segments, String::new())));
            (if is_copied { Parameter::Subexpression(call(COPY, vec![path])) } else { path }, None)
        };
        let mut input = match *root {
            Root::Value(ref name) => {
                SectionInput { name: name.clone(), path: Vec::new(), size_only: false }
            }
            Root::Item(at) => match &self.item_scopes[at].input {
                Some(input) => input.clone(),
                None => return through_block(item_name(at), self.item_scopes[at].computed),
            },
            Root::Key(at) => return through_block(key_name(at), true),
            Root::Position(at, name) => {
                let levels_up = self.item_scopes.len() - 1 - at;
                let path = Path::Local((levels_up, name.into(), String::new()));
                return (Parameter::Path(path), None);
            }
        };
        input.path.extend_from_slice(segments);
        let inputs = &mut self.sections[self.section].inputs;
        inputs.push(input);
        (input_path(self.section, inputs.len() - 1), Some(inputs.len() - 1))
    }

    fn resolve(&mut self, written: &str, segments: &[Segment], span: Span) -> Option<Resolved> {
        if self.problems.len() > MAX_PROBLEMS {
            return None;
        }
        let levels_up = written.matches("../").count();
        let Some(level) = self.item_scopes.len().checked_sub(levels_up) else {
            let message = "`../` leads out of the template";
            return self.fail(Problem::new(Code::UnknownName, span, message));
        };
        let bare = levels_up == 0
            && !written.starts_with("./")
            && written.split(['.', '/']).next() != Some("this");
        let (root, mut ty, consumed) = match segments {
            [root, name, ..] if root.value == "@root" => self.value(name, 2),
            [first, ..] if first.value.starts_with('@') || written.starts_with('@') => {
                self.position(first, level)
            }
            [first, ..] if bare && let Some(start) = self.block_parameter(&first.value) => {
                Some(start)
            }
            [first, ..] if level == 0 => self.value(first, 1),
            [] if level == 0 => {
                let message = "there is no `this` outside `#each` and `#with`";
                self.fail(Problem::new(Code::UnknownName, span, message))
            }
            _ => self.item(level - 1, segments.first()),
        }?;
        let mut location = Location { root, segments: Vec::new() };
        // No type says that an item or a key is there, so all that is read from one may be none.
        let mut looked_up = false;
        for segment in segments.iter().skip(consumed) {
            let owner = self.narrowed(&location, ty);
            looked_up |= matches!(owner, Type::List(_) | Type::Map(_));
            ty = self.field(&owner, segment)?;
            self.scope.note(NameKind::Field, &segment.value, segment.span, &ty);
            location.segments.push(segment.value.clone());
        }
        let ty = self.narrowed(&location, if looked_up { Type::optional(ty) } else { ty });
        Some((location, ty))
    }

    fn narrowed(&self, location: &Location, ty: Type) -> Type {
        if self.present.contains(location) { ty.required().clone() } else { ty }
    }

    fn value(&mut self, name: &Segment, consumed: usize) -> Start {
        let Some(ty) = self.scope.value(&name.value) else {
            let known = self.scope.value_names();
            return self.fail(Problem::unknown_name("value", &name.value, name.span, known));
        };
        self.scope.note(NameKind::Value, &name.value, name.span, &ty);
        self.reads.push(name.clone());
        Some((Root::Value(name.value.clone()), ty, consumed))
    }

    /// A name that `as` gave.
    fn block_parameter(&self, name: &str) -> Start {
        self.item_scopes.iter().enumerate().rev().find_map(|(at, item_scope)| {
            Some(match item_scope.names.iter().position(|given| given == name)? {
                0 => (Root::Item(at), item_scope.item.clone(), 1),
                _ => (Root::Key(at), item_scope.key.clone().unwrap_or(Type::Unknown), 1),
            })
        })
    }

    fn position(&mut self, segment: &Segment, level: usize) -> Start {
        let name = format!("@{}", segment.value.trim_start_matches('@'));
        let mut enclosing = self.item_scopes[..level].iter().enumerate().rev();
        let each = enclosing.find_map(|(at, scope)| Some((at, scope.key.clone()?)));
        let problem = match (name.as_str(), each) {
            ("@index", Some((at, _))) => return Some((Root::Position(at, "index"), Type::Int, 1)),
            ("@key", Some((at, key))) => return Some((Root::Key(at), key, 1)),
            ("@first", Some((at, _))) => return Some((Root::Position(at, "first"), Type::Bool, 1)),
            ("@last", Some((at, _))) => return Some((Root::Position(at, "last"), Type::Bool, 1)),
            ("@root", _) => {
                Problem::new(Code::Syntax, segment.span, "`@root` needs a name: `@root.name`")
            }
            (_, Some(_)) => {
                let known = ["@index", "@key", "@first", "@last", "@root"];
                Problem::unknown_name("variable", &name, segment.span, known)
            }
            (_, None) => {
                let message = format!("there is no `{name}` outside `#each`");
                Problem::new(Code::UnknownName, segment.span, message)
            }
        };
        self.fail(problem)
    }

    fn item(&mut self, at: usize, first: Option<&Segment>) -> Start {
        let item = self.item_scopes[at].item.clone();
        let Some(Spanned { value: name, span }) = first else {
            return Some((Root::Item(at), item, 0));
        };
        let fields = match item.required() {
            Type::Record(record) => record.fields.keys().collect(),
            Type::Map(_) | Type::List(_) if self.scope.value(name).is_none() => vec![name],
            ty if ty.is_wildcard() => vec![name],
            _ => Vec::new(),
        };
        if fields.contains(&name) {
            return Some((Root::Item(at), item.clone(), 0));
        }
        let message = format!("the item here is `{item}`, which has no field `{name}`");
        let problem = Problem::new(Code::UnknownName, *span, message);
        self.fail(if self.scope.value(name).is_some() {
            problem.help(format!(
                "inside `#each` and `#with`, a workflow's value is written `@root.{name}`"
            ))
        } else if fields.is_empty() {
            problem.help("the item itself is written `this`")
        } else {
            let block_names = self.item_scopes.iter().flat_map(|item_scope| &item_scope.names);
            problem.suggest(Alternatives::new("field", name, fields.into_iter().chain(block_names)))
        })
    }

    fn field(&mut self, ty: &Type, Spanned { value: name, span }: &Segment) -> Option<Type> {
        let mismatch = |message: String| Problem::new(Code::TypeMismatch, *span, message);
        let problem = match ty {
            Type::Unknown | Type::Never => return Some(Type::Unknown),
            Type::Map(item) => return Some((**item).clone()),
            Type::List(item) if name.parse::<usize>().is_ok() => return Some((**item).clone()),
            Type::Record(record) => match record.fields.get(name) {
                Some(ty) => return Some(ty.clone()),
                None => unknown_field(record, name, *span),
            },
            Type::Optional(_) => {
                mismatch(format!("`{name}` is read from `{ty}`, which may be none"))
                    .help("put it inside an `#if` or a `#with` on the optional")
            }
            Type::List(_) => mismatch(format!("`{ty}` has no field `{name}`"))
                .help("walk a list with `#each`, and count it with `len`"),
            _ => mismatch(format!("`{ty}` has no field `{name}`")),
        };
        self.fail(problem)
    }

    fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.problems.push(problem);
        None
    }
}

/// The named segments of a path, without separators, `this` and the brackets of `[any text]`.
fn split(path: &str) -> Vec<Range<usize>> {
    let mut segments = Vec::new();
    let mut at = 0;
    while let Some(rest) = path.get(at..).filter(|rest| !rest.is_empty()) {
        if rest.starts_with('[') {
            let end = at + rest.find(']').unwrap_or(rest.len());
            segments.push(at + 1..end);
            at = end + 1;
        } else {
            let end = at + rest.find(['.', '/']).unwrap_or(rest.len());
            if !matches!(&path[at..end], "" | "this" | "@") {
                segments.push(at..end);
            }
            at = end + 1;
        }
    }
    segments
}
