//! Resolves paths such as `title`, `../this.id`, `@root.task` and `@index`.

use std::ops::Range;

use super::arguments::Argument;
use super::lower::{Cursor, Lowering};
use super::node::{Operand, Place, Root};
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::language::expr::check::no_field;
use crate::language::expr::{MOST_PROBLEMS, Type, Value};
use crate::shared::suggest::suggestion;

/// An enclosing `#each` or `#with`.
pub(super) struct Frame {
    pub item: Type,
    /// The type of `@key`, in an `#each`.
    pub key: Option<Type>,
    /// The names after `as`: the item's, then the key's.
    pub names: Vec<String>,
}

type Step = Spanned<String>;
/// Where a path starts, its type there, and how many of its steps that took.
type Start = Option<(Root, Type, usize)>;

impl Lowering<'_, '_> {
    pub fn path(&mut self, written: &str, cursor: &mut Cursor) -> Argument {
        let range = cursor.word(written);
        let span = cursor.span(range.clone());
        let within = |part: Range<usize>| {
            cursor
                .span(range.as_ref().map(|whole| whole.start + part.start..whole.start + part.end))
        };
        let steps: Vec<Step> = split(written)
            .into_iter()
            .map(|at| Spanned::new(written[at.clone()].into(), within(at)))
            .collect();
        let (operand, ty) = match self.resolve(written, &steps, span) {
            Some((place, ty)) => (Operand::Place(place), ty),
            None => (Operand::Literal(Value::Null), Type::Unknown),
        };
        Argument { operand, ty, span }
    }

    fn resolve(&mut self, written: &str, steps: &[Step], span: Span) -> Option<(Place, Type)> {
        if self.problems.len() > MOST_PROBLEMS {
            return None;
        }
        let ups = written.matches("../").count();
        let Some(level) = self.frames.len().checked_sub(ups) else {
            return self.fail(Problem::new(
                Code::UnknownName,
                span,
                "`../` leads out of the template",
            ));
        };
        let bare = ups == 0
            && !written.starts_with("./")
            && written.split(['.', '/']).next() != Some("this");
        let (root, mut ty, taken) = match steps {
            [root, name, ..] if root.value == "@root" => self.value(name, 2),
            [first, ..] if first.value.starts_with('@') || written.starts_with('@') => {
                self.position(first, level)
            }
            [first, ..] if bare && let Some(start) = self.named(&first.value) => Some(start),
            [first, ..] if level == 0 => self.value(first, 1),
            [] if level == 0 => self.fail(Problem::new(
                Code::UnknownName,
                span,
                "there is no `this` outside `#each` and `#with`",
            )),
            _ => self.item(level - 1, steps.first()),
        }?;
        let mut place = Place { root, steps: Vec::new() };
        // No type says that an item or a key is there, so all that is read from one may be none.
        let mut looked_up = false;
        for step in steps.iter().skip(taken) {
            let owner = self.narrowed(&place, ty);
            looked_up |= matches!(owner, Type::List(_) | Type::Map(_));
            ty = self.step(&owner, step)?;
            place.steps.push(step.value.clone());
        }
        let ty = self.narrowed(&place, if looked_up { Type::optional(ty) } else { ty });
        Some((place, ty))
    }

    fn narrowed(&self, place: &Place, ty: Type) -> Type {
        if self.present.contains(place) { ty.required().clone() } else { ty }
    }

    fn value(&mut self, name: &Step, taken: usize) -> Start {
        let Some(ty) = self.scope.value(&name.value) else {
            return self.fail(Problem::unknown_name(
                "value",
                &name.value,
                name.span,
                self.scope.value_names(),
            ));
        };
        self.reads.push(name.clone());
        Some((Root::Value(name.value.clone()), ty, taken))
    }

    /// A name that `as` gave.
    fn named(&self, name: &str) -> Start {
        self.frames.iter().enumerate().rev().find_map(|(at, frame)| {
            Some(match frame.names.iter().position(|given| given == name)? {
                0 => (Root::Item(at), frame.item.clone(), 1),
                _ => (Root::Key(at), frame.key.clone().unwrap_or(Type::Unknown), 1),
            })
        })
    }

    fn position(&mut self, step: &Step, level: usize) -> Start {
        let name = format!("@{}", step.value.trim_start_matches('@'));
        let each = self.frames[..level]
            .iter()
            .enumerate()
            .rev()
            .find_map(|(at, f)| Some((at, f.key.clone()?)));
        let problem = match (name.as_str(), each) {
            ("@index", Some((at, _))) => return Some((Root::Index(at), Type::Int, 1)),
            ("@key", Some((at, key))) => return Some((Root::Key(at), key, 1)),
            ("@first", Some((at, _))) => return Some((Root::First(at), Type::Bool, 1)),
            ("@last", Some((at, _))) => return Some((Root::Last(at), Type::Bool, 1)),
            ("@root", _) => {
                Problem::new(Code::Syntax, step.span, "`@root` needs a name: `@root.name`")
            }
            (_, Some(_)) => Problem::unknown_name(
                "variable",
                &name,
                step.span,
                ["@index", "@key", "@first", "@last", "@root"],
            ),
            (_, None) => Problem::new(
                Code::UnknownName,
                step.span,
                format!("there is no `{name}` outside `#each`"),
            ),
        };
        self.fail(problem)
    }

    fn item(&mut self, at: usize, first: Option<&Step>) -> Start {
        let item = self.frames[at].item.clone();
        let Some(Spanned { value: name, span }) = first else {
            return Some((Root::Item(at), item, 0));
        };
        let fields = match item.required() {
            Type::Record(record) => record.fields.keys().collect(),
            Type::Map(_) | Type::List(_) if self.scope.value(name).is_none() => vec![name],
            ty if ty.is_open() => vec![name],
            _ => Vec::new(),
        };
        if fields.contains(&name) {
            return Some((Root::Item(at), item.clone(), 0));
        }
        let help = if self.scope.value(name).is_some() {
            format!("inside `#each` and `#with`, a workflow's value is written `@root.{name}`")
        } else if fields.is_empty() {
            "the item itself is written `this`".to_owned()
        } else {
            suggestion(
                name,
                fields.into_iter().chain(self.frames.iter().flat_map(|frame| &frame.names)),
            )
        };
        let message = format!("the item here is `{item}`, which has no field `{name}`");
        self.fail(Problem::new(Code::UnknownName, *span, message).help(help))
    }

    fn step(&mut self, ty: &Type, Spanned { value: name, span }: &Step) -> Option<Type> {
        let mismatch = |message: String| Problem::new(Code::TypeMismatch, *span, message);
        let problem = match ty {
            Type::Unknown | Type::Never => return Some(Type::Unknown),
            Type::Map(element) => return Some((**element).clone()),
            Type::List(element) if name.parse::<usize>().is_ok() => {
                return Some((**element).clone());
            }
            Type::Record(record) => match record.fields.get(name) {
                Some(ty) => return Some(ty.clone()),
                None => no_field(record, name, *span),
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

/// The named steps of a path, without separators, `this` and the brackets of `[any text]`.
fn split(path: &str) -> Vec<Range<usize>> {
    let mut steps = Vec::new();
    let mut at = 0;
    while let Some(rest) = path.get(at..).filter(|rest| !rest.is_empty()) {
        if rest.starts_with('[') {
            let end = at + rest.find(']').unwrap_or(rest.len());
            steps.push(at + 1..end);
            at = end + 1;
        } else {
            let end = at + rest.find(['.', '/']).unwrap_or(rest.len());
            if !matches!(&path[at..end], "" | "this" | "@") {
                steps.push(at..end);
            }
            at = end + 1;
        }
    }
    steps
}
