//! No text from an agent becomes a command, unless the spec says why it may.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::logic::Bdds;
use super::taint::{Origin, Taint};
use crate::diagnostic::{Code, Problem, Span, Text};
use crate::expr::{Scope, Template};
use crate::spec::{CommandStep, Program, Step, StepKind, Workflow};

/// Programs whose first operand, or standard input, is code.
const INTERPRETERS: [&str; 17] = [
    "sh", "bash", "dash", "zsh", "ksh", "fish", "pwsh", "python", "node", "deno", "ruby", "perl",
    "php", "lua", "awk", "sed", "npx",
];
/// Programs that run their operands as a command.
const LAUNCHERS: [&str; 11] = [
    "env", "sudo", "doas", "xargs", "nohup", "nice", "timeout", "time", "setsid", "command", "exec",
];
/// Programs that hand all their operands to a shell.
const FORWARDERS: [&str; 4] = ["ssh", "su", "watch", "eval"];

pub(super) fn check(workflow: &Workflow, work: &mut Bdds, problems: &mut Vec<Problem>) {
    Search { work, problems, returned: FxHashMap::default() }.workflow(workflow, BTreeMap::new());
}

struct Search<'a, 'w> {
    work: &'a mut Bdds,
    problems: &'a mut Vec<Problem>,
    /// By callee and the inputs that hold an agent's text.
    returned: FxHashMap<(*const Workflow, Vec<&'w str>), Origin>,
}

impl<'w> Search<'_, 'w> {
    /// Checks the commands, and says whether what the workflow returns may be an agent's text.
    fn workflow(&mut self, workflow: &'w Workflow, inputs: BTreeMap<&'w str, Span>) -> Origin {
        let key = (std::ptr::from_ref(workflow), inputs.keys().copied().collect());
        if let Some(known) = self.returned.get(&key) {
            return *known;
        }
        let mut taint = Taint::new(workflow, inputs);
        let steps: Vec<&Step> = workflow.steps().collect();
        while self.work.spend(steps.len())
            && steps.iter().filter(|step| self.spread(step, &mut taint)).count() > 0
        {}
        for step in steps {
            if let StepKind::Command(command) = &step.kind
                && command.trust.is_none()
            {
                self.problems.extend(injection(command, &mut taint));
            }
        }
        let origin = workflow.ends().find_map(|end| taint.of(&end.value.as_ref()?.root));
        self.returned.insert(key, origin);
        origin
    }

    fn spread(&mut self, step: &'w Step, taint: &mut Taint<'w>) -> bool {
        let named = match &step.kind {
            StepKind::Set(set) => Some((&set.var, &set.to)),
            StepKind::Each(each) => Some((&each.item, &each.list)),
            _ => None,
        };
        let own = named.is_some_and(|(name, value)| {
            let origin = taint.of(&value.root);
            taint.mark(&name.value, origin)
        });
        let result = self.result(step, taint);
        step.into.as_ref().is_some_and(|name| taint.mark(&name.value, result)) || own
    }

    fn result(&mut self, step: &'w Step, taint: &mut Taint<'w>) -> Origin {
        match &step.kind {
            StepKind::Ask(_) | StepKind::Converge(_) | StepKind::End(_) => None,
            StepKind::Set(set) => taint.of(&set.to.root),
            StepKind::Each(each) => self.result(each.steps.last()?, taint),
            StepKind::Call(call) => {
                let inputs = call
                    .inputs
                    .iter()
                    .filter_map(|(name, value)| Some((name.as_str(), taint.of(&value.root)?)))
                    .collect();
                self.workflow(&call.workflow, inputs)
            }
            StepKind::Builtin(builtin) => builtin.builtin.outside_text.then_some(step.span),
            StepKind::Agent(_) | StepKind::Command(_) | StepKind::Gate(_) => Some(step.span),
        }
    }
}

fn injection<'w>(command: &'w CommandStep, taint: &mut Taint<'w>) -> Option<Problem> {
    let (span, origin) = match &command.program {
        Program::Eval(script) => (script.text.span, taint.of(&script.root)?),
        Program::Arguments(arguments) => code_among(arguments, command.stdin.as_ref())
            .into_iter()
            .find_map(|code| taint.of_template(code))?,
        Program::Script(script) => {
            if let Some(problem) = template_in(script, taint.workflow) {
                return Some(problem);
            }
            let evaluates = script
                .value
                .split(|c: char| c.is_whitespace() || ";&|(".contains(c))
                .any(|word| word == "eval");
            command
                .env
                .iter()
                .map(|(_, value)| value)
                .chain(&command.stdin)
                .filter(|_| evaluates)
                .find_map(|value| taint.of_template(value))?
        }
    };
    let mut problem =
        Problem::new(Code::ShellInjection, span, "text from an agent would run as a command")
            .label("this is run");
    if origin.file != span.file || origin.end <= span.start || origin.start >= span.end {
        problem = problem.related(origin, "an agent can choose what this gives");
    }
    Some(problem.help("pass it as an argument of `run` or through `env`, or mark the step with `trust` and the reason why it may run"))
}

/// The arguments of `run` that say what is to be run.
fn code_among<'w>(arguments: &'w [Template], stdin: Option<&'w Template>) -> Vec<&'w Template> {
    let is_option = |text: &str| text.starts_with('-');
    let mut code = Vec::new();
    let mut rest = arguments;
    while let [program, operands @ ..] = rest {
        code.push(program);
        let name = program
            .text
            .value
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if FORWARDERS.contains(&name) {
            code.extend(operands.iter().chain(stdin));
        } else if INTERPRETERS.contains(&name) {
            let options =
                operands.iter().take_while(|operand| is_option(operand.text.as_str())).count();
            code.extend(
                operands
                    .iter()
                    .take(options + 1)
                    .chain(stdin.filter(|_| options == operands.len())),
            );
            let takes_code = |flag: &Template| {
                matches!(flag.text.as_str(), "-c" | "-e" | "--eval" | "--command")
            };
            code.extend(
                operands
                    .array_windows()
                    .filter(|[flag, _]| takes_code(flag))
                    .map(|[_, script]| script),
            );
        } else if LAUNCHERS.contains(&name) {
            let is_own = |text: &str| {
                is_option(text)
                    || text.contains('=')
                    || text.starts_with(|c: char| c.is_ascii_digit())
            };
            rest = &operands
                [operands.iter().take_while(|operand| is_own(operand.text.as_str())).count()..];
            continue;
        }
        break;
    }
    code
}

/// `{{value}}` in a script would reach the shell as typed, which is never what was meant.
fn template_in(script: &Text, workflow: &Workflow) -> Option<Problem> {
    script.value.match_indices("{{").find_map(|(start, _)| {
        let inside = script.value[start + 2..].trim_start_matches([' ', '{']);
        let name = inside.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        let is_item = || {
            workflow
                .steps()
                .any(|step| matches!(&step.kind, StepKind::Each(each) if each.item.value == name))
        };
        (workflow.value(name).is_some() || !name.is_empty() && is_item()).then(|| {
            let span = script.span_of(start..script.value.len() - inside.len() + name.len());
            Problem::new(Code::ShellInjection, span, "the text of `sh` is never a template").help(
                format!(
                    "hand `{name}` over in an `env` variable, and write `\"$NAME\"` in the script"
                ),
            )
        })
    })
}
