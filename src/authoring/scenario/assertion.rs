//! What a scenario says must be true of its run.

use super::catalog::Catalog;
use super::load::number;
use super::matcher::Matcher;
use super::playback::{Call, Playback};
use crate::language::diagnostic::{Code, Problem, Span, Text};
use crate::language::expr::{Expr, Type, Value};
use crate::language::syntax::Node;

const STATUSES: [&str; 4] = ["success", "failure", "waiting", "interrupted"];

#[derive(Clone)]
pub(super) enum Assertion<'n> {
    Path(&'n Node),
    Visits(&'n Node),
    Avoids(&'n Text),
    Calls(&'n Node, Option<usize>),
    Prompt(&'n Node, Option<usize>),
    Holds(Box<Expr>, Vec<Expr>),
    End(&'n Node),
}

/// A run that is over.
pub(super) struct Recording<'a, 'w> {
    pub playback: &'a Playback<'w>,
    pub calls: &'a [Call<'w>],
    pub question: Option<&'a str>,
}

impl<'n> Assertion<'n> {
    pub fn read(node: &'n Node, catalog: &Catalog<'_>, problems: &mut Vec<Problem>) -> Vec<Self> {
        let mut known = |kind: &str, name: &Text, known: Vec<&str>| {
            if !known.contains(&name.as_str()) {
                problems.push(Problem::unknown_name(kind, name.as_str(), name.span, known));
            }
        };
        match node.kind() {
            "path" | "visits" | "avoids" => {
                for name in &node.args {
                    known("state", name, catalog.states.iter().map(String::as_str).collect());
                }
            }
            "end" => {
                node.args.iter().for_each(|status| known("status", status, STATUSES.into()));
                if let Some(name) = node.prop("state") {
                    let states = catalog.workflow.states.keys();
                    known("state", name, states.map(String::as_str).collect());
                }
            }
            "calls" | "prompt" => Matcher(node).check(catalog, problems),
            _ => {}
        }
        let texts = ["contains", "lacks", "message", "question"].map(|key| node.prop(key));
        for text in texts.into_iter().flatten().filter(|text| text.value.is_empty()) {
            let message = "empty text is in everything, so this tests nothing";
            problems.push(Problem::new(Code::InvalidValue, text.span, message));
        }
        match node.kind() {
            "path" => vec![Self::Path(node)],
            "visits" => vec![Self::Visits(node)],
            "avoids" => node.args.iter().map(Self::Avoids).collect(),
            "calls" => vec![Self::Calls(node, number(node, "times", 0, problems))],
            "prompt" => {
                if node.prop("contains").or(node.prop("lacks")).is_none() {
                    let message = "`prompt` needs `contains` or `lacks`";
                    problems.push(Problem::new(Code::MissingKey, node.span(), message));
                }
                vec![Self::Prompt(node, number(node, "nth", 1, problems))]
            }
            "holds" => node.args.iter().map(|text| Self::holds(text, catalog, problems)).collect(),
            _ => vec![Self::End(node)],
        }
    }

    /// The condition, and the values that it reads, to show when it is false.
    fn holds(text: &Text, catalog: &Catalog<'_>, problems: &mut Vec<Problem>) -> Self {
        let condition = Expr::compile(text, Some(&Type::Bool), catalog.workflow, problems);
        let names: indexmap::IndexSet<String> =
            condition.reads().into_iter().map(|name| name.value).collect();
        let read = |name| {
            let name = Text::whole(text.span.file, name);
            Expr::compile(&name, None, catalog.workflow, &mut Vec::new())
        };
        Self::Holds(Box::new(condition), names.into_iter().map(read).collect())
    }

    /// Where it is false, and what happened instead.
    pub fn failure(&self, run: &Recording<'_, '_>) -> Option<(Span, String)> {
        let path = &run.playback.path;
        match self {
            Self::Path(node) => whole_path(node, path),
            Self::Visits(node) => {
                let mut rest = path.iter();
                let missed =
                    node.args.iter().find(|name| !rest.any(|state| *state == name.value))?;
                let was_entered = path.contains(&missed.value);
                let when = if was_entered { "not entered at this point" } else { "never entered" };
                Some((missed.span, format!("`{}` was {when}", missed.value)))
            }
            Self::Avoids(name) => path
                .contains(&name.value)
                .then(|| (name.span, format!("`{}` was entered", name.value))),
            Self::Calls(node, times) => calls(node, *times, run),
            Self::Prompt(node, nth) => prompt(node, *nth, run),
            Self::Holds(condition, reads) => {
                let eval = |expr: &Expr| run.playback.machine.eval(run.playback.workflow, expr);
                let show = |read: &Expr| {
                    let value = eval(read).ok()?.to_json().to_string();
                    Some(format!("\n{} = {value:.600}", read.text.value))
                };
                let values = reads.iter().filter_map(show);
                let message = match eval(condition) {
                    Ok(Value::Bool(true)) => return None,
                    Ok(_) => format!("this is false{}", String::from_iter(values)),
                    Err(error) => error.message,
                };
                Some((condition.text.span, message))
            }
            Self::End(node) => end(node, run),
        }
    }
}

impl Recording<'_, '_> {
    fn matching(&self, node: &Node) -> Vec<&Call<'_>> {
        self.calls.iter().filter(|call| Matcher(node).matches(call)).collect()
    }

    pub fn ending(&self) -> String {
        let (status, message) = self.playback.status();
        let detail = self.question.unwrap_or(message);
        let state = self.playback.machine.state();
        format!("the run stopped with `{status}` in `{state}`\n{detail}").trim_end().into()
    }
}

/// A callee's states count only if the assertion names one of them.
fn whole_path(node: &Node, path: &[String]) -> Option<(Span, String)> {
    let callee = |state: &str| state.rsplit_once('/').map(|(callee, _)| callee.to_owned());
    let named: Vec<String> = node.args.iter().filter_map(|name| callee(name.as_str())).collect();
    let mut path =
        path.iter().filter(|state| callee(state).is_none_or(|callee| named.contains(&callee)));
    for Text { value, span, .. } in &node.args {
        let message = match path.next() {
            Some(state) if state == value => continue,
            Some(state) => format!("expected `{value}`, but the run entered `{state}`"),
            None => format!("the run stopped before `{value}`"),
        };
        return Some((*span, message));
    }
    path.next().map(|state| (node.span(), format!("the run went on to `{state}`")))
}

fn calls(node: &Node, times: Option<usize>, run: &Recording<'_, '_>) -> Option<(Span, String)> {
    let found = run.matching(node);
    let (count, expected) = (found.len(), times.map_or("at least 1".into(), |it| it.to_string()));
    let list: String = found.iter().take(10).map(|call| format!("\n{}", call.describe())).collect();
    let message = format!("expected {expected} of these calls, but there were {count}{list}");
    times.map_or(count == 0, |times| times != count).then(|| (node.span(), message))
}

fn prompt(node: &Node, nth: Option<usize>, run: &Recording<'_, '_>) -> Option<(Span, String)> {
    let found = run.matching(node);
    if found.len() < nth.unwrap_or(1) {
        let message = format!("there is no such call to look at: {} matched", found.len());
        return Some((node.span(), message));
    }
    let mut chosen = found.iter().zip(1..).filter(|(_, at)| nth.is_none_or(|nth| nth == *at));
    chosen.find_map(|(call, at)| {
        let (request, call) = (call.request(), format!("call {at}, {},", call.describe()));
        if let Some(text) = node.prop("contains").filter(|text| !request.contains(text.as_str())) {
            let message = format!("{call} lacks {:?}. It was given:\n{request}", text.value);
            return Some((text.span, message));
        }
        let text = node.prop("lacks")?;
        let (before, after) = request.split_once(text.as_str())?;
        let (before, after) = (before.rsplit('\n').next()?, after.split('\n').next()?);
        Some((text.span, format!("{call} contains {0:?}:\n{before}{0}{after}", text.value)))
    })
}

fn end(node: &Node, run: &Recording<'_, '_>) -> Option<(Span, String)> {
    let (status, message) = run.playback.status();
    let wrong = [
        node.arg().filter(|wanted| wanted.as_str() != status),
        node.prop("state").filter(|wanted| wanted.as_str() != run.playback.machine.state()),
        node.prop("message").filter(|wanted| !message.contains(wanted.as_str())),
        node.prop("question")
            .filter(|wanted| !run.question.unwrap_or_default().contains(wanted.as_str())),
    ];
    let wanted = wrong.into_iter().flatten().next()?;
    Some((wanted.span, format!("expected {:?}, but {}", wanted.value, run.ending())))
}
