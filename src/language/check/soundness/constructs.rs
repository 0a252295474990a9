//! Which constructs are left in a workflow after it was mended.

use std::sync::LazyLock;

use regex::RegexSet;

use crate::language::check::Checked;
use crate::language::diagnostic::Span;
use crate::language::spec::{State, Step, StepKind};

/// Each with what marks a line that uses it. The lines of a group are indented.
pub const CONSTRUCTS: [(&str, &str); 29] = [
    ("import", r"^main-part"),
    ("a role like another", r"agent (deputy|eager)"),
    ("a command", r"like=probe"),
    ("a pattern's step", r"agent \$role"),
    ("a pattern's route", r"goto=\$next"),
    ("a choice's route", r":choice no goto"),
    ("a choice's `set`", r"choice .*\{ set"),
    ("a group within another", r"group=inner"),
    ("a variable that starts afresh", r":  var "),
    ("a count that starts afresh", r":group "),
    ("a group's route", r":  on "),
    ("a group's choice", r":  choice "),
    ("a file that is kept", r"keep \{ write"),
    ("a variable that is kept", r"keep \{ set"),
    ("focus", r":focus="),
    ("pairs in `set`", r"set \w+="),
    ("pairs in `with`", r"with \w+="),
    ("baseline", r"baseline="),
    ("delete", r"delete "),
    ("a duration", r"\{\{patience"),
    ("a session", r"continues=talk"),
    ("a session's field", r"talk\.finished"),
    ("last.text", r"last\.text"),
    ("last.failed", r"last\.failed"),
    ("last.strays", r"last\.strays"),
    ("last.secrets", r"last\.secrets"),
    ("a queue", r":queue "),
    ("a shared variable that an item sets", SHARED),
    ("an item's serial state", SERIAL),
];

/// These marks stand for lines of items' states.
const SHARED: &str = "^shared$";
const SERIAL: &str = "^serial$";

static MARKS: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(CONSTRUCTS.map(|(_, mark)| mark)).unwrap());

/// Only a line that became a state, a step or a route counts, so an idle pattern or group does not.
pub fn used_by(workflow: &Checked) -> [bool; CONSTRUCTS.len()] {
    let states = workflow.states.values();
    let routes = states.clone().flat_map(|state| &state.routes).map(|route| route.span);
    let spans =
        states.map(|it| it.name.span).chain(routes).chain(workflow.steps().map(|it| it.span));
    let mut used = [false; CONSTRUCTS.len()];
    for line in spans.map(|span| line_at(workflow, span)).chain(marks_of_items(workflow)) {
        MARKS.matches(&line).iter().for_each(|construct| used[construct] = true);
    }
    used
}

fn marks_of_items(workflow: &Checked) -> Vec<String> {
    let sets_shared = |step: &Step| matches!(&step.kind, StepKind::Set(set) if workflow.shared_vars().any(|it| it == set.var.value));
    let queues = workflow.states.values().flat_map(State::queues);
    let mut marks = Vec::new();
    for state in queues.flat_map(|it| workflow.states_of(it)).map(|name| &workflow.states[name]) {
        let mut steps = state.steps.iter().chain(state.routes.iter().flat_map(|it| &it.steps));
        marks.extend(steps.any(sets_shared).then(|| "shared".to_owned()));
        marks.extend(state.is_serial.then(|| "serial".to_owned()));
    }
    marks
}

fn line_at(workflow: &Checked, span: Span) -> String {
    let file = workflow.file_of(span);
    let text = &workflow.files[file];
    let start = text[..span.start].rfind('\n').map_or(0, |end| end + 1);
    format!("{file}:{}", text[start..].lines().next().unwrap_or_default())
}
