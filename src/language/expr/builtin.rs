use super::Type;
use super::keywords::keywords;

/// The functions that are called without a receiver.
pub(super) const GLOBALS: [&str; 7] = ["size", "string", "int", "json", "has", "values", "fail"];

/// Whether a global function has this name, so that a table may not take it.
pub(crate) fn is_builtin(name: &str) -> bool {
    GLOBALS.contains(&name)
}

keywords! {
    /// A function or method that takes values. Those that bind a variable are [`super::Macro`]s.
    Builtin {
        Size "size", String "string", Int "int", Json "json", Fail "fail",
        Flatten "flatten", Distinct "distinct", Sort "sort", Reverse "reverse", Join "join",
        Slice "slice", First "first", Last "last", IndexOf "indexOf", Sum "sum",
        Contains "contains", StartsWith "startsWith", EndsWith "endsWith",
        Matches "matches", Find "find", FindAll "findAll",
        Trim "trim", LowerAscii "lowerAscii", UpperAscii "upperAscii", Split "split",
        Replace "replace", Lines "lines", Substring "substring", Tail "tail",
        TrimEnd "trimEnd", Plain "plain", Nfc "nfc", Escape "escape", Sha256 "sha256",
        ChangesFrom "changesFrom",
        Dirname "dirname", Basename "basename", Stem "stem", AsFolder "asFolder", Glob "glob",
        HasValue "hasValue", Value "value", OrValue "orValue", Or "or",
        Merge "merge",
    }
}

impl Builtin {
    pub(super) fn is_global(self) -> bool {
        is_builtin(self.name())
    }

    /// Whether `receiver.method(…)` exists.
    pub(super) fn is_method_of(self, receiver: &Type) -> bool {
        use Builtin::*;
        match self {
            String | Int | Json | Fail => false,
            Size => receiver.is_text() || matches!(receiver, Type::List(_) | Type::Map(_)),
            Flatten | Distinct | Sort | Reverse | Join | Slice | First | Last | IndexOf | Sum => {
                matches!(receiver, Type::List(_))
            }
            Contains | StartsWith | EndsWith | Matches | Find | FindAll | Trim | LowerAscii
            | UpperAscii | Split | Replace | Lines | Substring | Tail | Dirname | Basename
            | Stem | AsFolder | Glob | TrimEnd | Plain | Nfc | Escape | Sha256 | ChangesFrom => {
                receiver.is_text()
            }
            HasValue | Value | OrValue | Or => receiver.is_optional(),
            Merge => matches!(receiver, Type::Record(_)),
        }
    }

    /// The names of a method's arguments.
    pub(super) fn parameters(self) -> &'static [&'static str] {
        use Builtin::*;
        match self {
            Join | Split => &["separator"],
            Slice | Substring => &["start", "end"],
            IndexOf => &["item"],
            Contains | StartsWith | EndsWith | ChangesFrom => &["text"],
            Matches | Find | FindAll => &["regex"],
            Replace => &["old", "new"],
            Tail => &["count"],
            Glob => &["patterns"],
            OrValue | Or => &["other"],
            Merge => &["record"],
            _ => &[],
        }
    }
}
