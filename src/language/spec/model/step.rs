use std::sync::Arc;

use indexmap::IndexSet;

use super::{
    Bound, CONTINUE, CONVERGED, Count, DIVERGED, DONE, EXHAUSTED, FAIL, Queue, Role, Workflow,
};
use crate::language::diagnostic::{Span, Spanned, Text};
use crate::language::expr::{Expr, Schema, Template, Value};
use crate::language::spec::BuiltinKind;

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub span: Span,
    pub when: Option<Expr>,
    pub into: Option<Spanned<String>>,
}

#[derive(Debug, Clone)]
pub(crate) enum StepKind {
    Agent(Box<AgentStep>),
    Command(Box<CommandStep>),
    Gate(Vec<Check>),
    Ask(Box<Ask>),
    Each(Box<Each>),
    Queue(Box<Queue>),
    Converge(Box<Converge>),
    Call(Call),
    End(Box<End>),
    Set(Box<Set>),
    Builtin(Box<BuiltinStep>),
}

#[derive(Debug, Clone)]
pub(crate) struct AgentStep {
    /// The roles that may be asked: one, unless `chooser` picks among them.
    pub roles: Vec<String>,
    pub chooser: Option<Expr>,
    pub prompt: Template,
    pub output: Option<Schema>,
    pub fallback: Option<String>,
    pub session: Option<Spanned<String>>,
    pub continues: Option<Expr>,
    /// Why it runs without confinement, if it does.
    pub unconfined: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct CommandStep {
    pub program: Program,
    pub env: Vec<(String, Template)>,
    pub stdin: Option<Template>,
    pub expect: Expect,
    pub output: Option<Schema>,
    pub timeout: Option<Template>,
    pub at: Option<Expr>,
    pub is_clean: bool,
    pub trust: Option<Spanned<String>>,
    /// Why it runs without confinement, if it does.
    pub unconfined: Option<String>,
    /// Whether an `each` gathers its result.
    pub is_result: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Program {
    Arguments(Vec<Template>),
    Script(Text),
    Eval(Expr),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expect {
    Success,
    Fail,
    Any,
}

#[derive(Debug, Clone)]
pub(crate) struct Check {
    pub name: Spanned<String>,
    pub when: Option<Expr>,
    pub steps: Vec<Step>,
    pub that: Option<Expr>,
    pub message: Option<Template>,
}

#[derive(Debug, Clone)]
pub(crate) struct Ask {
    pub question: Template,
    pub about: Option<Template>,
    pub details: Option<Template>,
    pub choices: Vec<Choice>,
}

#[derive(Debug, Clone)]
pub(crate) struct Choice {
    pub name: Spanned<String>,
    pub needs_text: bool,
    pub confirm: bool,
    /// The field of the Mission Brief that gets the answer.
    pub record: Option<String>,
    pub doc: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Each {
    pub item: Spanned<String>,
    pub list: Expr,
    pub parallel: Count,
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone)]
pub(crate) struct Converge {
    pub measure: Expr,
    pub baseline: Option<Expr>,
    pub bound: Bound,
}

#[derive(Debug, Clone)]
pub(crate) struct Call {
    pub workflow: Arc<Workflow>,
    pub inputs: Vec<(String, Expr)>,
}

#[derive(Debug, Clone)]
pub(crate) struct End {
    pub success: bool,
    pub message: Option<Template>,
    pub value: Option<Expr>,
    pub outcome: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Set {
    pub var: Spanned<String>,
    pub to: Expr,
}

#[derive(Debug, Clone)]
pub(crate) struct BuiltinStep {
    pub kind: BuiltinKind,
    pub operands: Vec<(&'static str, Operand)>,
    /// With this, the result's `text` is read as JSON.
    pub output: Option<Schema>,
}

#[derive(Debug, Clone)]
pub(crate) enum Operand {
    Literal(Value),
    Expr(Expr),
    Text(Template),
    Globs(Vec<Template>),
}

impl Step {
    /// The step's kind and, after a `/`, what tells it from others of its kind.
    pub fn label(&self) -> String {
        match &self.kind {
            StepKind::Agent(agent) => format!("agent/{}", agent.roles.join("|")),
            StepKind::Command(command) if matches!(command.program, Program::Arguments(_)) => {
                "run".into()
            }
            StepKind::Command(_) => "sh".into(),
            StepKind::Gate(_) => "gate".into(),
            StepKind::Ask(_) => "ask".into(),
            StepKind::Each(_) => "each".into(),
            StepKind::Queue(_) => "queue".into(),
            StepKind::Converge(_) => "converge".into(),
            StepKind::Call(call) => format!("call/{}", call.workflow.name.value),
            StepKind::End(end) => if end.success { "end/success" } else { "end/failure" }.into(),
            StepKind::Set(_) => "set".into(),
            StepKind::Builtin(step) => step.kind.label().into(),
        }
    }

    pub fn is(&self, kind: BuiltinKind) -> bool {
        matches!(&self.kind, StepKind::Builtin(step) if step.kind == kind)
    }

    pub fn changes_brief(&self) -> bool {
        match &self.kind {
            StepKind::Ask(ask) => ask.choices.iter().any(|choice| choice.record.is_some()),
            _ => self.is(BuiltinKind::Brief),
        }
    }

    /// The outcomes that are no fault.
    pub fn outcomes(&self) -> IndexSet<&str> {
        let mut outcomes = self.outcomes_when_run();
        outcomes.extend(self.when.is_some().then_some(DONE));
        outcomes
    }

    /// The same, for when the step is not skipped.
    pub fn outcomes_when_run(&self) -> IndexSet<&str> {
        match &self.kind {
            StepKind::Agent(_) | StepKind::Queue(_) | StepKind::Set(_) => [DONE].into(),
            StepKind::Command(command) if command.expect == Expect::Any => [DONE].into(),
            StepKind::Command(_) | StepKind::Gate(_) => [DONE, FAIL].into(),
            StepKind::Ask(ask) => {
                ask.choices.iter().map(|choice| choice.name.value.as_str()).collect()
            }
            StepKind::Each(each) => {
                [DONE].into_iter().chain(each.steps.iter().flat_map(Step::outcomes)).collect()
            }
            StepKind::Converge(_) => [CONVERGED, DIVERGED, EXHAUSTED, CONTINUE].into(),
            StepKind::Call(call) => call.workflow.ends().map(End::call_outcome).collect(),
            StepKind::End(_) => IndexSet::new(),
            StepKind::Builtin(step) => {
                let fails = step.output.is_some() || step.literal("mode") == Some("create");
                let own = step.kind.description().outcomes.iter().copied();
                [DONE].into_iter().chain(own).chain(fails.then_some(FAIL)).collect()
            }
        }
    }

    /// Whether `into` is set on `done` alone, and not on every outcome but a fault.
    pub fn has_result_only_when_done(&self) -> bool {
        match &self.kind {
            StepKind::Command(command) => command.output.is_some(),
            StepKind::Builtin(step) => step.output.is_some(),
            StepKind::Each(_) => true,
            _ => false,
        }
    }

    /// This step, then those inside it at any depth.
    pub fn with_inner(&self) -> Vec<&Step> {
        let inner: Vec<&Step> = match &self.kind {
            StepKind::Gate(checks) => checks.iter().flat_map(|check| &check.steps).collect(),
            StepKind::Each(each) => each.steps.iter().collect(),
            _ => Vec::new(),
        };
        std::iter::once(self).chain(inner.into_iter().flat_map(Step::with_inner)).collect()
    }

    /// Why this step, apart from those inside it, runs without confinement.
    pub fn unconfined(&self) -> Option<&str> {
        match &self.kind {
            StepKind::Agent(agent) => agent.unconfined.as_deref(),
            StepKind::Command(command) => command.unconfined.as_deref(),
            _ => None,
        }
    }

    /// Whether this step, apart from those inside it, may change the work tree or the repository.
    pub fn changes_tree(&self, workflow: &Workflow) -> bool {
        match &self.kind {
            StepKind::Agent(agent) => agent.roles_in(workflow).any(|role| !role.is_read_only()),
            StepKind::Command(command) => command.at.is_some(),
            StepKind::Queue(_) => true,
            StepKind::Builtin(step) => {
                step.kind.description().changes_tree || step.operand("save").is_some()
            }
            StepKind::Call(call) => call.workflow.with_callees().iter().any(|callee| {
                let mut own = callee.steps().filter(|step| !matches!(step.kind, StepKind::Call(_)));
                own.any(|step| step.changes_tree(callee))
            }),
            _ => false,
        }
    }
}

impl AgentStep {
    /// Every role that may be asked, the fallback too.
    pub fn all_roles(&self) -> impl Iterator<Item = &String> {
        self.roles.iter().chain(&self.fallback)
    }

    pub fn roles_in<'w>(&self, workflow: &'w Workflow) -> impl Iterator<Item = &'w Role> {
        self.all_roles().filter_map(|name| workflow.roles.get(name))
    }
}

impl BuiltinStep {
    pub fn operand(&self, name: &str) -> Option<&Operand> {
        self.operands.iter().find(|(key, _)| *key == name).map(|(_, operand)| operand)
    }

    fn literal(&self, name: &str) -> Option<&str> {
        if let Operand::Literal(value) = self.operand(name)? { value.as_str() } else { None }
    }

    pub fn reads(&self) -> Vec<Spanned<String>> {
        let reads = |(_, operand): &(&str, Operand)| match operand {
            Operand::Literal(_) => Vec::new(),
            Operand::Expr(expr) => expr.reads(),
            Operand::Text(template) => template.reads(),
            Operand::Globs(templates) => templates.iter().flat_map(Template::reads).collect(),
        };
        self.operands.iter().flat_map(reads).collect()
    }
}
