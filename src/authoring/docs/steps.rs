//! How a page shows a step: in words for a newcomer, or as it is written for an overlay to name.

use super::markdown::{code, join, prose, short_code};
use super::{shorten, single_spaced};
use crate::language::expr::Expr;
use crate::language::spec::grammar::STEPS;
use crate::language::spec::{BuiltinKind, Program, Step, StepKind};
use crate::language::syntax::Node;

const MAX_ARGUMENTS: usize = 60;
/// The keys that tell a step from its neighbours.
const TELLING_KEYS: [&str; 7] = ["role", "like", "eval", "in", "start", "at", "into"];

/// What follows "It". Steps that only keep the run's own notes, or hold others, are left out.
pub(super) fn in_words(step: &Step) -> Option<String> {
    Some(match &step.kind {
        StepKind::Set(_) | StepKind::Each(_) => return None,
        _ if step.is(BuiltinKind::Brief) || step.is(BuiltinKind::Nonce) => return None,
        StepKind::Agent(agent) => match agent.roles.as_slice() {
            [role] => format!("gives a task to {}", short_code(role)),
            roles => format!("gives a task to one of {} roles", roles.len()),
        },
        StepKind::Command(command) => format!("runs {}", short_code(&program(&command.program))),
        StepKind::Gate(_) => "makes checks".into(),
        StepKind::Ask(_) => "asks you".into(),
        StepKind::Queue(_) => "works through a queue".into(),
        StepKind::Converge(_) => "decides whether to try again".into(),
        StepKind::Call(call) => format!("calls {}", short_code(&call.workflow.name.value)),
        StepKind::End(end) if end.success => "ends the run in success".into(),
        StepKind::End(_) => "ends the run in failure".into(),
        StepKind::Builtin(_) => format!("runs the step {}", code(&step.label().replace('/', " "))),
    })
}

/// The steps of a state or a pattern, each with its condition and what it is for.
pub(super) fn as_written(parent: &Node) -> Vec<String> {
    let is_shown = |line: &&Node| {
        STEPS.iter().any(|step| step.name == line.kind())
            && !["set", "brief"].contains(&line.kind())
    };
    let line = |step: &Node| {
        let mut words = code(&start_of(step));
        words.extend(step.prop("when").map(|when| format!(" if {}", condition(when.as_str()))));
        words.extend(step.doc().map(|doc| format!(" ({})", prose(doc.trim_end_matches('.')))));
        let inner = join(as_written(step), ", ");
        if inner.is_empty() { words } else { format!("{words}: {inner}") }
    };
    parent.children.iter().filter(is_shown).map(line).collect()
}

fn start_of(step: &Node) -> String {
    // The argument of these is a whole text, which would crowd out the rest.
    let arguments = step.args.iter().filter(|_| !["ask", "show"].contains(&step.kind()));
    let arguments = shorten(&join(arguments.map(|it| word(it.as_str())), " "), MAX_ARGUMENTS);
    let keys = TELLING_KEYS.iter().filter_map(|key| Some(pair(key, step.prop(key)?.as_str())));
    let words = [step.kind().to_owned(), arguments].into_iter().chain(keys);
    join(words.filter(|word| !word.is_empty()), " ")
}

pub(super) fn pair(key: &str, value: &str) -> String {
    format!("{}={}", word(key), shorten(&word(value), MAX_ARGUMENTS))
}

/// With quotes, unless KDL is sure to need none.
fn word(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '$')
        && text.chars().all(|c| c.is_alphanumeric() || "$_-.".contains(c))
        && !["true", "false", "null", "inf", "nan"].contains(&text);
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

pub(super) fn program(program: &Program) -> String {
    single_spaced(&match program {
        Program::Arguments(words) => join(words.iter().map(|word| word.text.value.clone()), " "),
        Program::Script(script) => script.value.clone(),
        Program::Eval(script) => script.text.value.clone(),
    })
}

pub(super) fn expression(expr: &Expr) -> String {
    condition(&expr.text.value)
}

fn condition(text: &str) -> String {
    code(&join(text.lines().map(|line| line.trim().to_owned()), " "))
}
