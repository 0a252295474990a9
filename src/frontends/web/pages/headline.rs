//! One line that says what a task is about.

use std::sync::LazyLock;

use regex::Regex;

use crate::shared::text::{normalize, one_line};

/// In bytes. A heading of one such word, as "Goal" is, would be the same for many tasks.
const LONGEST_LABEL: usize = 12;

/// Front matter and comments, or else the text of an underlined heading.
static ASIDE_OR_UNDERLINED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s:\A---\n.*?\n---|<!--.*?-->)|(?m:^(.+)\n(?:=+|--+)$)")
        .expect("the pattern is valid")
});

/// Its first headings, and the first line after them.
pub(super) fn headline(task: &str) -> Option<String> {
    let task = normalize(task);
    let task = ASIDE_OR_UNDERLINED.replace_all(&task, "\n# $1\n");
    let mut parts = Vec::new();
    for line in task.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)) {
        let is_heading = line.trim_start_matches('#').starts_with(' ')
            || line.ends_with(':')
            || line.starts_with("**") && line.ends_with("**");
        if !is_heading {
            parts.retain(|heading: &&str| heading.contains(' ') || heading.len() > LONGEST_LABEL);
            parts.push(line);
            break;
        }
        parts.push(line.trim_matches(['#', '*', ':', ' ']));
    }
    (!parts.is_empty()).then(|| one_line(&parts.join(": "), 140))
}

#[test]
fn what_a_template_puts_before_the_task_is_passed_over() {
    for lead in [
        "## Goal\r\n",
        "Goal\n====\n",
        "**目標**\n",
        "<!-- Say\nwhat. -->\nGoal:\n",
        "---\na: b\n---\n",
    ] {
        assert_eq!(headline(&format!("{lead}Mend it.\nSoon.")).unwrap(), "Mend it.");
    }
    assert_eq!((headline("# Goal").unwrap().as_str(), headline(" \n")), ("Goal", None));
}
