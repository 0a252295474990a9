use std::fmt;

use super::Severity;

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        /// The kind of a diagnostic. Its name is stable, so scripts may match on it.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            /// The name that messages and JSON show, such as `unknown-key`.
            pub fn name(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// Whether a diagnostic of this kind stops a workflow from running.
            pub fn severity(self) -> Severity {
                match self { $(Code::$variant => Severity::$severity,)* }
            }
        }
    };
}

codes! {
    Syntax "syntax" Error,
    UnknownKey "unknown-key" Error,
    MissingKey "missing-key" Error,
    Duplicate "duplicate" Error,
    UnknownName "unknown-name" Error,
    MissingFile "missing-file" Error,
    TypeMismatch "type-mismatch" Error,
    InvalidValue "invalid-value" Error,
    Misplaced "misplaced" Error,
    Recursion "recursion" Error,
    BadAnchor "bad-anchor" Error,
    UnhandledOutcome "unhandled-outcome" Error,
    UnreachableState "unreachable-state" Error,
    NoExit "no-exit" Error,
    UnboundedLoop "unbounded-loop" Error,
    DeadRoute "dead-route" Error,
    DeadStep "dead-step" Error,
    UnsetVariable "unset-variable" Error,
    TableGap "table-gap" Error,
    DeadRow "dead-row" Error,
    RequirementBroken "requirement-broken" Error,
    ShellInjection "shell-injection" Error,
    HiddenRead "hidden-read" Error,
    UntrimmedText "untrimmed-text" Error,
    Limit "limit" Error,
    Unused "unused" Warning,
    Weakened "weakened" Warning,
    OldSyntax "old-syntax" Warning,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl serde::Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
