//! How one description of a step becomes its grammar, its Rust arguments and its result's type.

use crate::language::expr::{Type, Value};
use crate::language::syntax::{Args, Key, KeyKind, Operation, Shape};

/// What the grammar and the checks know of a built-in step.
#[derive(Debug)]
pub(crate) struct Description {
    /// The step's kind, and after a `/` its operation.
    pub label: &'static str,
    /// The last part of the label.
    pub name: &'static str,
    /// What an operation does. Other steps have that in their shape.
    pub doc: &'static str,
    /// What the step's arguments are read as.
    pub argument: Option<Key>,
    pub keys: &'static [Key],
    pub result: fn() -> Option<Type>,
    /// Outcomes beside `done`.
    pub outcomes: &'static [&'static str],
    /// Whether it changes the work tree or the repository.
    pub changes_tree: bool,
    /// Whether its result may hold text that an agent chose, such as the name of a file.
    pub is_untrusted: bool,
    /// Keys of which exactly one is needed.
    pub exactly_one_of: &'static [&'static str],
    /// Pairs in which the first key needs the second.
    pub needs: &'static [(&'static str, &'static str)],
}

impl Description {
    /// A step that says nothing is trusted the least.
    pub(super) const DEFAULT: Self = Self {
        label: "",
        name: "",
        doc: "",
        argument: None,
        keys: &[],
        result: || None,
        outcomes: &[],
        changes_tree: true,
        is_untrusted: true,
        exactly_one_of: &[],
        needs: &[],
    };

    /// The keys that the step itself is given. The machine deals with the others.
    pub fn operands(&self) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        self.keys.iter().filter(|key| !["when", "into", "doc", "output"].contains(&key.name))
    }

    pub const fn shape(&self, args: Args, doc: &'static str) -> Shape {
        Shape::new(self.name, doc).args(args).keys(self.keys)
    }

    pub(super) const fn operation(&self) -> Operation {
        Operation { name: self.name, doc: self.doc, keys: self.keys }
    }
}

/// The arguments of one built-in step.
pub(crate) trait Arguments {
    type Output: ResultType;
    const DESCRIPTION: Description;
}

/// The Rust type of one key. It says whether the key may be left out.
pub(super) trait Argument: Sized {
    const IS_REQUIRED: bool = true;
    /// A key that is left out is null.
    fn read(value: &Value) -> Option<Self>;
    fn write(&self) -> Value;
}

/// A Rust type that a step can give. `()` is the lack of a result, and has no type.
pub(crate) trait ResultType: Into<Value> {
    fn ty() -> Option<Type>;
}

/// The kind of a key, and its documentation.
pub(super) type KindAndDoc = (KeyKind, &'static str);

pub(super) const fn key<T: Argument>(name: &'static str, (kind, doc): KindAndDoc) -> Key {
    Key { name, kind, required: T::IS_REQUIRED, doc }
}

pub(super) fn read<T: Argument>(operands: &Value, key: &str) -> Result<T, String> {
    T::read(operands.field(key).unwrap_or(&Value::Null))
        .ok_or_else(|| format!("`{key}` is missing or has the wrong type"))
}

/// `Name = "label" (argument) -> Result { keys } [keys that the machine deals with] properties;`
macro_rules! steps {
    ($(
        $(#[doc = $doc:literal])?
        $step:ident = $first:literal $(/ $second:literal)?
        $(($argument:ident: $argument_type:ty = $argument_kind:expr))? -> $output:ty
        { $($field:ident $(as $key:literal)?: $type:ty = $kind_and_doc:expr),* $(,)? }
        $([$($shared:ident),*])? $($property:ident: $value:expr),*;
    )*) => {$(
        #[derive(Debug, Clone)]
        pub(crate) struct $step {
            $(pub $argument: $argument_type,)?
            $(pub $field: $type,)*
        }

        impl Arguments for $step {
            type Output = $output;
            const DESCRIPTION: Description = Description {
                label: concat!($first $(, "/", $second)?),
                name: [$($second,)? $first][0],
                $(doc: $doc.trim_ascii(),)?
                $(argument: Some(key::<$argument_type>(stringify!($argument), ($argument_kind, ""))),)?
                keys: &[$(key::<$type>([$($key,)? stringify!($field)][0], $kind_and_doc),)* $($($shared),*)?],
                result: <$output>::ty,
                $($property: $value,)*
                ..Description::DEFAULT
            };
        }

        impl $step {
            pub(super) fn read(_operands: &Value) -> Result<Self, String> {
                Ok(Self {
                    $($argument: read(_operands, stringify!($argument))?,)?
                    $($field: read(_operands, [$($key,)? stringify!($field)][0])?,)*
                })
            }

            pub(super) fn write(&self) -> Vec<(&'static str, Value)> {
                vec![
                    $((stringify!($argument), self.$argument.write()),)?
                    $(([$($key,)? stringify!($field)][0], self.$field.write()),)*
                ]
            }
        }
    )*};
}

/// Structs that a workflow reads as records.
macro_rules! records {
    ($($record:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Debug, Clone, Default)]
        pub(crate) struct $record {
            $(pub $field: $type),*
        }

        impl ResultType for $record {
            fn ty() -> Option<Type> {
                Some(Type::record([$((stringify!($field), <$type>::ty()?)),*]))
            }
        }

        impl From<$record> for Value {
            fn from(record: $record) -> Value {
                Value::record([$((stringify!($field), record.$field.into())),*])
            }
        }
    )*};
}

/// An enum for a key that takes one of some words.
macro_rules! words {
    ($name:ident { $($variant:ident = $word:literal),* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum $name {
            $($variant),*
        }

        impl $name {
            const KIND: KeyKind = KeyKind::OneOf(&[$($word),*]);
        }

        impl Argument for $name {
            fn read(value: &Value) -> Option<Self> {
                match value.as_str()? {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn write(&self) -> Value {
                match self { $(Self::$variant => $word.into()),* }
            }
        }
    };
}

pub(super) use {records, steps, words};
