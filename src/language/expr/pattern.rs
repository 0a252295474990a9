//! Regular expressions. One is checked by its syntax alone, which costs far less than compiling it.

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

const LONGEST: usize = 10_000;
const LARGEST: usize = 1 << 20;
const DEEPEST: u32 = 32;
const TOO_LARGE: &str = "the regular expression is too large; use smaller repeat counts";
/// About what one state of the compiled form takes, in bytes.
const STATE: usize = 64;

/// About how many bytes the pattern takes once it is compiled, or why it cannot be used.
pub(super) fn measure(pattern: &str) -> Result<usize, String> {
    if pattern.len() > LONGEST {
        return Err(format!("the regular expression is longer than {LONGEST} bytes"));
    }
    let parsed = regex_syntax::ParserBuilder::new().nest_limit(DEEPEST).build().parse(pattern);
    let tree = parsed.map_err(|error| {
        // The lines before the last draw the pattern.
        let report = error.to_string();
        let reason = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("the regular expression is not valid: {reason}")
    })?;
    Some(states(&tree).saturating_mul(STATE))
        .filter(|size| *size <= LARGEST)
        .ok_or(TOO_LARGE.into())
}

/// For a pattern that [`measure`] has passed. The margin is for the error of its estimate.
pub(super) fn compile(pattern: &str) -> Result<Regex, String> {
    let built = RegexBuilder::new(pattern).size_limit(32 * LARGEST).nest_limit(DEEPEST).build();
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
