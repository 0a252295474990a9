//! The plain Rust types that arguments and results are made of.

use super::describe::{Argument, ResultType};
use crate::language::expr::{Type, Value};

/// Files, by their paths in the work tree.
#[derive(Debug, Clone, Default)]
pub(crate) struct Paths(pub Vec<String>);

/// A key that is off unless it is given as true.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Flag(pub bool);

macro_rules! scalars {
    ($($rust:ty: $ty:expr, $read:expr;)*) => {$(
        impl ResultType for $rust {
            fn ty() -> Option<Type> {
                Some($ty)
            }
        }

        impl Argument for $rust {
            fn read(value: &Value) -> Option<Self> {
                $read(value).map(Into::into)
            }

            fn write(&self) -> Value {
                self.to_owned().into()
            }
        }
    )*};
}

scalars! {
    String: Type::String, Value::as_str;
    i64: Type::Int, Value::as_int;
    bool: Type::Bool, Value::as_bool;
}

impl Argument for Vec<String> {
    fn read(value: &Value) -> Option<Self> {
        value.as_list()?.iter().map(String::read).collect()
    }

    fn write(&self) -> Value {
        self.clone().into()
    }
}

impl Argument for Flag {
    const IS_REQUIRED: bool = false;

    fn read(value: &Value) -> Option<Self> {
        Option::<bool>::read(value).map(|flag| Flag(flag == Some(true)))
    }

    fn write(&self) -> Value {
        self.0.then_some(true).into()
    }
}

impl<T: Argument> Argument for Option<T> {
    const IS_REQUIRED: bool = false;

    fn read(value: &Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::read(value).map(Some) }
    }

    fn write(&self) -> Value {
        self.as_ref().map(T::write).unwrap_or_default()
    }
}

impl ResultType for () {
    fn ty() -> Option<Type> {
        None
    }
}

impl<T: ResultType> ResultType for Vec<T> {
    fn ty() -> Option<Type> {
        T::ty().map(Type::list)
    }
}

impl ResultType for Paths {
    fn ty() -> Option<Type> {
        Some(Type::list(Type::Path))
    }
}

impl From<()> for Value {
    fn from((): ()) -> Value {
        Value::Null
    }
}

impl From<Paths> for Value {
    fn from(paths: Paths) -> Value {
        paths.0.into()
    }
}
