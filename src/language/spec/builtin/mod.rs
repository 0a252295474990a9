//! The steps that `wf` carries out itself. Each is described once, and the loader, the checks and
//! the machine treat them all alike.

mod basic;
mod describe;
mod git;
mod issue;
mod pr;
mod queue;
mod values;

use serde::{Deserialize, Serialize};

pub(crate) use self::basic::*;
use self::describe::*;
pub(crate) use self::describe::{Arguments, ResultType};
pub(crate) use self::git::*;
pub(crate) use self::issue::*;
pub(crate) use self::pr::*;
pub(crate) use self::queue::*;
pub(crate) use self::values::{Flag, Paths};
use super::FAIL;
use crate::language::expr::{Type, Value};
use crate::language::syntax::{KeyKind, Operation};

/// Holds the step's label, beside its operands, when it is stored.
pub(crate) const LABEL_FIELD: &str = "step";

const TEXT: KeyKind = KeyKind::Expr("string");
const TEXTS: KeyKind = KeyKind::Expr("list<string>");
const REMOTE: KindAndDoc =
    (KeyKind::Template, "The git remote, by default the only one or `origin`.");

macro_rules! builtins {
    ($($($operations:ident:)? [$($step:ident),*]),*) => {
        /// Which built-in step a workflow names.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(crate) enum BuiltinKind {
            $($($step,)*)*
        }

        /// A built-in step with its arguments, as the machine hands it out.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(try_from = "Value", into = "Value")]
        pub(crate) enum Builtin {
            $($($step($step),)*)*
        }

        impl BuiltinKind {
            pub const ALL: &[Self] = &[$($(Self::$step,)*)*];

            pub const fn description(self) -> &'static Description {
                match self { $($(Self::$step => &$step::DESCRIPTION,)*)* }
            }

            /// `operands` is a record of the step's evaluated keys.
            pub fn with(self, operands: &Value) -> Result<Builtin, String> {
                match self { $($(Self::$step => $step::read(operands).map(Builtin::$step),)*)* }
            }
        }

        impl Builtin {
            pub fn kind(&self) -> BuiltinKind {
                match self { $($(Self::$step(_) => BuiltinKind::$step,)*)* }
            }

            /// The keys that were given.
            pub fn operands(&self) -> Vec<(&'static str, Value)> {
                let mut all = match self { $($(Self::$step(step) => step.write(),)*)* };
                all.retain(|(_, value)| !value.is_null());
                all.sort_by_key(|(key, _)| *key);
                all
            }
        }

        $(builtins!(@operations $($operations)? [$($step),*]);)*
    };
    (@operations [$($step:ident),*]) => {};
    (@operations $name:ident [$($step:ident),*]) => {
        pub(super) const $name: &[Operation] = &[$($step::DESCRIPTION.operation()),*];
    };
}

builtins! {
    [Brief, Nonce, Show, Wait, ListFiles, ReadFile, WriteFile, DeleteFile, OpenItem, CloseItem],
    GIT_OPERATIONS: [
        GitStatus, GitSnapshot, GitDiff, GitUncommittable, GitRestore, GitCommit, GitFetch,
        GitWorktree, GitRebase, GitPush, GitCleanup, GitFastForward, GitCatchUp, GitLand
    ],
    PR_OPERATIONS: [PrOpen, PrFind, PrUpdate, PrStatus, PrWait, PrAutoMerge, PrMerge, PrClose],
    ISSUE_OPERATIONS: [IssueRead, IssueComment, IssueLabel, IssueClose]
}

impl BuiltinKind {
    pub fn find(label: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.label() == label)
    }

    pub fn label(self) -> &'static str {
        self.description().label
    }

    pub fn result(self) -> Option<Type> {
        (self.description().result)()
    }
}

impl TryFrom<Value> for Builtin {
    type Error = String;

    fn try_from(stored: Value) -> Result<Self, String> {
        let label: String = read(&stored, LABEL_FIELD)?;
        let unknown = || format!("this wf has no step `{label}`; upgrade it");
        BuiltinKind::find(&label).ok_or_else(unknown)?.with(&stored)
    }
}

impl From<Builtin> for Value {
    fn from(builtin: Builtin) -> Value {
        let label = (LABEL_FIELD, builtin.kind().label().into());
        Value::record(builtin.operands().into_iter().chain([label]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(kind: KeyKind) -> Value {
        match kind {
            KeyKind::Glob | TEXTS => vec!["a"].into(),
            KeyKind::Expr("int") => 1i64.into(),
            KeyKind::Flag | KeyKind::Expr("bool") => true.into(),
            KeyKind::OneOf(words) => words[0].into(),
            _ => "a".into(),
        }
    }

    #[test]
    fn each_key_has_the_rust_type_of_its_kind_and_survives_the_store() {
        for kind in BuiltinKind::ALL {
            let keys = kind.description().argument.iter().chain(kind.description().operands());
            let operands = Value::record(keys.clone().map(|key| (key.name, sample(key.kind))));
            let stored = serde_json::to_string(&kind.with(&operands).unwrap()).unwrap();
            let read: Builtin = serde_json::from_str(&stored).unwrap();
            assert_eq!((read.kind(), Value::record(read.operands())), (*kind, operands));
            let lacks_a_key = kind.with(&Value::record([])).is_err();
            assert_eq!(lacks_a_key, keys.clone().any(|key| key.required), "{kind:?}");
        }
    }
}
