//! How two workflows differ, as text.

use super::{indent, plain};
use crate::authoring::compare::{Difference, Strictness};

/// A difference in any other workflow than `root` is marked with that workflow's name.
pub(in crate::frontends::cli) fn differences(all: &[Difference], root: &str) -> String {
    let section = |group: &[Difference]| {
        let title = match group[0].weight {
            Strictness::Weaker => "Weaker, or may be:",
            Strictness::Stricter => "Stricter:",
            Strictness::Other => "Other differences:",
        };
        let line = |Difference { workflow, text, detail, .. }: &Difference| {
            let callee = if workflow == root { String::new() } else { format!("({workflow}) ") };
            format!("\n- {callee}{text}\n{}", indent(detail, 4)).trim_end().to_owned()
        };
        title.to_owned() + &group.iter().map(line).collect::<String>()
    };
    let sections: Vec<_> = all.chunk_by(|a, b| a.weight == b.weight).map(section).collect();
    if all.is_empty() {
        "The two are the same process.".into()
    } else {
        plain(&sections.join("\n\n"))
    }
}
