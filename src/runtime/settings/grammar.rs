//! What a settings file may hold. A new setting is a shape here and a [`super::Key`].

use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

static AGENT: Shape = Shape::new("agent", "The agent for every role.").args(Args::one("an agent"));

static ROLE: Shape = Shape::new("role", "Settings for one role.")
    .args(Args::one("a role's name"))
    .keys(&[Key::required("agent", KeyKind::Text, "The agent that plays it.")]);

static TIER: Shape = Shape::new("tier", "Settings for the roles of one tier.")
    .args(Args::one("a tier's name"))
    .keys(&[Key::required("agent", KeyKind::Text, "The agent that plays them.")]);

static FALLBACK: Shape =
    Shape::new("fallback", "Who takes a role over on a usage limit or an outage.")
        .args(Args::one("a role's name"))
        .keys(&[Key::required("agent", KeyKind::Text, "The agent that takes over.")]);

static COST: Shape = Shape::new("max-cost", "A cap on a run's cost.").args(Args::one("US dollars"));

static CALLS: Shape =
    Shape::new("max-calls", "A cap on a run's agent calls.").args(Args::one("a number"));

static TIME: Shape =
    Shape::new("max-time", "A cap on a run's working time.").args(Args::one("a time"));

static OUTAGES: Shape = Shape::new("max-outages", "How often a step tries again after an outage.")
    .args(Args::one("a number"));

static SET: Shape = Shape::new("set", "An input's value, read as `--set` is.").args(Args {
    what: "an input's name and a value",
    min: 2,
    max: 2,
});

static NOTIFY: Shape = Shape::new("notify", "A command to run when a run waits, stops or ends.")
    .args(Args::one("a command"));

static WEBHOOK: Shape = Shape::new("webhook", "Where to POST when a run waits, stops or ends.")
    .args(Args::one("a URL"));

static MAY_WRITE: Shape =
    Shape::new("may-write", "Further files or folders that confined steps may write.")
        .args(Args::at_least(1, "a path"));

static PASS_ENV: Shape = Shape::new("pass-env", "Withheld variables that confined steps inherit.")
    .args(Args::at_least(1, "a variable's name"));

static SETUP: Shape = Shape::new("setup", "A shell command to run once in each new workspace.")
    .args(Args::one("a command"));

static PRICE: Shape =
    Shape::new("price", "What an agent's tokens cost, for calls that do not say.")
        .args(Args::one("an agent"))
        .keys(&[
            Key::required("input", KeyKind::Text, "US dollars for a million tokens in."),
            Key::required("output", KeyKind::Text, "US dollars for a million tokens out."),
        ]);

static MCP: Shape = Shape::new("mcp", "A further MCP server for one role.")
    .args(Args::one("a role's name"))
    .keys(&[
        Key::required("name", KeyKind::Text, "What the agent calls the server."),
        Key::required("command", KeyKind::Text, "The program that serves it, with its arguments."),
    ]);

static TRACKER: Shape = Shape::new("tracker", "Where the team's issues are.")
    .args(Args::one("`github`, `gitea`, `forgejo`, `local` or `cmd:PROGRAM`"))
    .keys(&[Key::text("token", "The variables that hold its login, with commas between them.")]);

static FILL: Shape = Shape::new("fill", "An input that the issue fills.")
    .args(Args::one("an input's name"))
    .keys(&[Key::required("from", KeyKind::OneOf(&super::watch::PARTS), "The part of the issue.")]);

static LABEL: Shape = Shape::new("label", "Starts a run for each issue that gets this label.")
    .args(Args::one("a label"))
    .keys(&[Key::required("workflow", KeyKind::Text, "The workflow to run.")])
    .groups(&[Group::new("fills", Layout::Tagged, &[&FILL])]);

static WATCH: Shape = Shape::new("watch", "What `wf watch` does.").groups(&[Group::new(
    "settings",
    Layout::Tagged,
    &[&LABEL, &POLL, &PRIORITY, &RUNS, &RESUMES, &DAY_COST, &DAY_CALLS],
)]);

static POLL: Shape = Shape::new("poll", "The time between two polls.").args(Args::one("a time"));

static PRIORITY: Shape = Shape::new("priority", "The labels that go first, most urgent first.")
    .args(Args::at_least(1, "a label"));

static RUNS: Shape =
    Shape::new("max-runs", "How many runs work at once.").args(Args::one("a number"));

static RESUMES: Shape = Shape::new("max-resumes", "How often an interrupted run is resumed.")
    .args(Args::one("a number"));

static DAY_COST: Shape = Shape::new("max-cost-per-day", "A limit on the cost of all runs.")
    .args(Args::one("US dollars"));

static DAY_CALLS: Shape =
    Shape::new("max-calls-per-day", "A limit on the agent calls of all runs.")
        .args(Args::one("a number"));

static WORKFLOW: Shape = Shape::new("workflow", "Settings for one workflow.")
    .args(Args::one("a workflow's name"))
    .groups(&[Group::new(
        "settings",
        Layout::Tagged,
        &[
            &AGENT, &ROLE, &TIER, &FALLBACK, &COST, &CALLS, &TIME, &OUTAGES, &SET, &NOTIFY,
            &WEBHOOK, &MAY_WRITE, &PASS_ENV, &SETUP, &PRICE, &MCP,
        ],
    )]);

pub(crate) static FILE: Shape =
    Shape::new("settings", "A repository's settings.").groups(&[Group::new(
        "settings",
        Layout::Tagged,
        &[
            &AGENT, &ROLE, &TIER, &FALLBACK, &COST, &CALLS, &TIME, &OUTAGES, &SET, &NOTIFY,
            &WEBHOOK, &MAY_WRITE, &PASS_ENV, &SETUP, &PRICE, &MCP, &TRACKER, &WATCH, &WORKFLOW,
        ],
    )]);
