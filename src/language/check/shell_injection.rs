//! No text from an agent becomes a command, unless the spec says why it may.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::commands::{code_among, code_in_script};
use super::logic::Bdds;
use super::taint::{Origin, Taint};
use crate::language::diagnostic::{Code, Problem, Span, Text};
use crate::language::expr::{Scope, Template};
use crate::language::spec::{CommandStep, Program, Step, StepKind, Workflow};

pub(super) fn check(workflow: &Workflow, work: &mut Bdds, problems: &mut Vec<Problem>) {
    Checker { work, problems, returned: FxHashMap::default() }.workflow(workflow, BTreeMap::new());
}

struct Checker<'a, 'w> {
    work: &'a mut Bdds,
    problems: &'a mut Vec<Problem>,
    /// By callee and the inputs that hold an agent's text.
    returned: FxHashMap<(*const Workflow, Vec<&'w str>), Origin>,
}

impl<'w> Checker<'_, 'w> {
    /// Checks the commands, and says whether what the workflow returns may be an agent's text.
    fn workflow(&mut self, workflow: &'w Workflow, inputs: BTreeMap<&'w str, Span>) -> Origin {
        let key = (std::ptr::from_ref(workflow), inputs.keys().copied().collect());
        if let Some(known) = self.returned.get(&key) {
            return *known;
        }
        let mut taint = Taint::new(workflow, inputs);
        let mut steps: Vec<&Step> = Vec::new();
        for state in workflow.states.values() {
            steps.extend(state.steps.iter().chain(state.routes.iter().flat_map(|it| &it.steps)));
        }
        // A command that is found in one round is found again in the next, and shown once.
        while self.work.spend(steps.len()) {
            let known = taint.count();
            steps.iter().for_each(|step| _ = self.follow(step, &mut taint));
            if taint.count() == known {
                break;
            }
        }
        let origin = workflow.ends().find_map(|end| taint.of(&end.value.as_ref()?.root));
        self.returned.insert(key, origin);
        origin
    }

    /// Checks a step and marks what it sets. The origin is that of its result.
    fn follow(&mut self, step: &'w Step, taint: &mut Taint<'w>) -> Origin {
        let origin = match &step.kind {
            StepKind::Ask(_) | StepKind::Converge(_) | StepKind::End(_) => None,
            StepKind::Set(set) => {
                let origin = taint.of(&set.to.root);
                taint.mark(&set.var.value, origin);
                origin
            }
            StepKind::Queue(queue) => {
                let origin = taint.of(&queue.list.root);
                taint.mark(&queue.var.value, origin);
                None
            }
            StepKind::Each(each) => {
                let item = taint.of(&each.list.root);
                taint.items.push((&each.item.value, item));
                let last = each.steps.iter().fold(None, |_, step| self.follow(step, taint));
                taint.items.pop();
                last
            }
            StepKind::Gate(checks) => {
                for inner in checks.iter().flat_map(|check| &check.steps) {
                    self.follow(inner, taint);
                }
                Some(step.span)
            }
            StepKind::Call(call) => {
                let given = call.inputs.iter();
                let tainted = given.filter_map(|(name, it)| Some((&**name, taint.of(&it.root)?)));
                self.workflow(&call.workflow, tainted.collect())
            }
            StepKind::Builtin(builtin) => {
                builtin.kind.description().is_untrusted.then_some(step.span)
            }
            StepKind::Agent(_) => Some(step.span),
            StepKind::Command(command) => {
                self.problems.extend(injection(command, taint).filter(|_| command.trust.is_none()));
                Some(step.span)
            }
        };
        step.into.iter().for_each(|name| taint.mark(&name.value, origin));
        origin
    }
}

fn injection<'w>(command: &'w CommandStep, taint: &mut Taint<'w>) -> Option<Problem> {
    let (span, origin) = match &command.program {
        Program::Eval(script) => (script.text.span, taint.of(&script.root)?),
        Program::Arguments(arguments) => {
            let code = code_among(&Vec::from_iter(arguments.iter().map(|it| it.text.as_str())));
            let words = code.words.iter().map(|at| &arguments[*at]);
            let scripts = words.clone().filter(|word| word.text.value.contains('$'));
            let scripts = scripts.flat_map(|word| run_by(word.text.as_str(), command));
            let stdin = command.stdin.iter().filter(|_| code.stdin);
            words.chain(stdin).chain(scripts).find_map(|code| taint.of_template(code))?
        }
        Program::Script(text) if let Some(found) = template_in(text, taint.workflow) => {
            return Some(found);
        }
        Program::Script(script) => {
            run_by(script.as_str(), command).into_iter().find_map(|code| taint.of_template(code))?
        }
    };
    let message = "text from an agent would run as a command";
    let mut problem = Problem::new(Code::ShellInjection, span, message).label("this is run");
    if origin.file != span.file || origin.end <= span.start || origin.start >= span.end {
        problem = problem.related(origin, "an agent can choose what this gives");
    }
    Some(problem.help("pass it as data to a program that the spec names, or mark the step with `trust` and the reason why it may run"))
}

/// The environment variables, and the standard input, that a script runs.
fn run_by<'w>(script: &str, command: &'w CommandStep) -> Vec<&'w Template> {
    let (words, stdin) = code_in_script(script);
    let is_run = |name: &str| {
        let mut expansions = words.iter().flat_map(|word| word.split('$').skip(1));
        expansions.any(|rest| first_word(rest.trim_start_matches('{')) == name)
    };
    let variables = command.env.iter().filter(|(name, _)| is_run(name)).map(|(_, value)| value);
    variables.chain(command.stdin.iter().filter(|_| stdin)).collect()
}

/// `{{value}}` in a script would reach the shell as typed, which is never what was meant.
fn template_in(script: &Text, workflow: &Workflow) -> Option<Problem> {
    script.value.match_indices("{{").find_map(|(start, _)| {
        let inside = script.value[start + 2..].trim_start_matches([' ', '{']);
        let name = first_word(inside);
        let is_item =
            |step: &Step| matches!(&step.kind, StepKind::Each(it) if it.item.value == name);
        (workflow.value(name).is_some() || !name.is_empty() && workflow.steps().any(is_item)).then(
            || {
                let span = script.span_of(start..script.value.len() - inside.len() + name.len());
                let help = format!(
                    "hand `{name}` over in an `env` variable, and write `\"$NAME\"` in the script"
                );
                Problem::new(Code::ShellInjection, span, "the text of `sh` is never a template")
                    .help(help)
            },
        )
    })
}

fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}
