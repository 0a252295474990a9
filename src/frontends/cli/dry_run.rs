//! The start of a run, as far as it can be known without doing anything.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::Serialize;

use crate::authoring::scenario::{Call, Catalog, MAX_STEPS, Playback, reply};
use crate::engine::machine::{
    Action, AgentAnswer, AgentReply, Machine, Origin, Reply, Session, Standalone, Task,
    check_inputs,
};
use crate::host::agents::Agent;
use crate::host::git::{GitError, Repo};
use crate::language::expr::Value;
use crate::language::spec::Builtin;
use crate::runtime::runner::Launch;
use crate::runtime::settings::Key;
use crate::runtime::{RunError, executor, store};

const MARK: &str = "<stand-in";

#[derive(Default, Serialize)]
pub(super) struct DryRun {
    workflow: String,
    inputs: Vec<Setting>,
    roles: BTreeMap<String, Option<String>>,
    /// How roles that are copies of others got their agents.
    notes: Vec<String>,
    steps: Vec<Step>,
    /// Why it went no further.
    stop: String,
    /// Whether the real run would fail as things are, with no stand-in to blame.
    pub fails: bool,
}

#[derive(Serialize)]
struct Setting {
    name: String,
    value: Value,
    source: String,
}

#[derive(Serialize)]
struct Step {
    step: String,
    state: String,
    item: Option<String>,
    /// Whether it was left undone, so that all that follows from it is a guess.
    stand_in: bool,
    system: Option<String>,
    /// The prompt, the command, the question or the operands.
    request: String,
    schema: Option<serde_json::Value>,
    #[serde(skip)]
    title: String,
}

impl DryRun {
    pub fn of(launch: Launch) -> Result<Self, RunError> {
        let Launch { workflow, repo, inputs, agents, id, settings, folder, .. } = launch;
        id.as_deref().map(store::check_id).transpose()?;
        let id = id.unwrap_or_else(|| format!("{MARK} for the run's id>"));
        let resolved = agents.resolve(&workflow, None)?;
        check_inputs(&Standalone { workflow: &workflow, run: &id, values: &inputs })?;
        let mut dry_run = Self { workflow: workflow.file.clone(), ..Self::default() };
        for (name, input) in &workflow.inputs {
            let applied =
                settings.iter().find(|applied| applied.setting.key == Key::Input(name.clone()));
            let (value, source) = match inputs.get(name) {
                Some(value) => (value.clone(), applied.map_or("--set", |applied| &applied.file)),
                None => (input.default.clone().unwrap_or_default(), "default"),
            };
            dry_run.inputs.push(Setting { name: name.clone(), value, source: source.to_owned() });
        }
        let catalog = Catalog::new(&workflow);
        let bound = |role: &str| resolved.roles.get(role)?.as_ref();
        let shown = |role: &String| (role.clone(), bound(role).map(ToString::to_string));
        dry_run.roles = resolved.roles.keys().map(shown).collect();
        dry_run.notes.clone_from(&resolved.notes);
        let machine = Machine::new(&workflow, &id, inputs).started_in(&folder);
        let playback = Playback::of(&workflow, &catalog, machine)
            .map_err(|error| RunError::Goal(error.message))?;
        dry_run.play(playback, &repo, bound);
        Ok(dry_run)
    }

    fn play<'a>(
        &mut self,
        mut playback: Playback<'_>,
        repo: &Repo,
        bound: impl Fn(&str) -> Option<&'a Agent>,
    ) {
        let (mut seen, mut stop) = (HashSet::new(), None);
        while let Some(call) = playback.next_call() {
            let Task { step, state, item, action, nested, .. } = call.task.clone();
            let place = (Origin::of(call.entry.step), state.clone(), item.clone());
            let title = call.describe();
            if !seen.insert((place, call.request())) || self.steps.len() == MAX_STEPS {
                stop.get_or_insert(format!("It stops at {title}, where the run goes round again."));
                break;
            }
            let (system, request, schema) = match action {
                Action::Agent(agent) => {
                    let guide = Agent::tool_guide(bound(&agent.role), nested);
                    (Some(format!("{}\n\n{guide}", call.system)), agent.prompt, agent.schema)
                }
                _ => (None, call.request(), None),
            };
            let real = real_reply(&call, repo);
            let stand_in = real.is_none();
            if let Some(reply) = real.or_else(|| stand_in_reply(&call)) {
                playback.reply(&call, reply);
            } else {
                let why = "since what follows depends on the answer";
                stop.get_or_insert(format!("It stops at {title}, {why}."));
            }
            self.steps.push(Step { step, state, item, stand_in, system, request, schema, title });
        }
        let (status, message) = playback.status();
        let guessed = self.steps.iter().any(|step| step.stand_in);
        self.fails = stop.is_none() && !guessed && status != "success";
        self.stop = stop.unwrap_or_else(|| {
            let lead = if guessed { "With these stand-ins, the" } else { "The" };
            let state = playback.machine.state();
            format!("{lead} run would stop with `{status}` in `{state}`.\n{message}")
                .trim_end()
                .into()
        });
    }
}

/// For a step that only looks, unless it looks at something that was made up.
fn real_reply(call: &Call<'_>, repo: &Repo) -> Option<Reply> {
    let halt = |error: GitError| Reply::Halt { message: error.to_string() };
    match &call.task.action {
        Action::Builtin(Builtin::Brief(_)) => Some(Reply::done(())),
        Action::Builtin(step) if !call.request().contains(MARK) => {
            Some(executor::inspect(repo, step)?.unwrap_or_else(halt))
        }
        _ => None,
    }
}

/// `done`, with text that says what it is. A choice or a typed output is not made up.
fn stand_in_reply(call: &Call<'_>) -> Option<Reply> {
    let text = format!("{MARK} for the result of {}>", call.describe());
    match &call.task.action {
        Action::Agent(agent) => agent.schema.is_none().then(|| {
            let session = Session { id: text.clone(), resumable: true, finished: true };
            let answer = Ok(AgentAnswer { text, json: None });
            Reply::Agent(AgentReply { answer, changed: false, strays: Vec::new(), session })
        }),
        _ => match reply(None, None, call).ok()? {
            Reply::Step { outcome, value, message, .. } => {
                Some(Reply::step(&outcome, marked(&value, &text), message))
            }
            other => Some(other),
        },
    }
}

fn marked(value: &Value, text: &str) -> Value {
    match value {
        Value::String(_) => text.into(),
        Value::Map(fields) => {
            Value::record(fields.iter().map(|(name, field)| (name.as_str(), marked(field, text))))
        }
        other => other.clone(),
    }
}

impl fmt::Display for DryRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "A dry run of {}. Nothing is started or changed.\n\nInputs", self.workflow)?;
        for Setting { name, value, source } in &self.inputs {
            writeln!(f, "  {name} = {} ({source})", value.to_json())?;
        }
        writeln!(f, "\nRoles")?;
        for (role, agent) in &self.roles {
            let agent = agent.as_deref().unwrap_or("no agent; a real run needs --agent or --role");
            writeln!(f, "  {role}: {agent}")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "  {note}"))?;
        writeln!(f, "\nSteps")?;
        let quote = |text: &str| format!("    | {}", text.trim_end().replace('\n', "\n    | "));
        for step in &self.steps {
            let note = match (step.stand_in, step.step == "ask" || step.schema.is_some()) {
                (false, _) => "",
                (true, true) => ": not asked",
                (true, false) => ": not done; any result below is a stand-in",
            };
            writeln!(f, "  {}{note}", step.title)?;
            if let Some(system) = &step.system {
                writeln!(f, "    System prompt:\n{}\n    Prompt:", quote(system))?;
            }
            if step.stand_in && !step.request.is_empty() {
                writeln!(f, "{}", quote(&step.request))?;
            }
        }
        write!(f, "\n{}", self.stop)
    }
}
