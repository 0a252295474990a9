//! What a settings file may hold. A new setting is a shape here and a [`super::Key`].

use crate::language::syntax::{Args, Group, Key, KeyKind, Layout, Shape};

static AGENT: Shape =
    Shape::new("agent", "Chooses the agent for each role that has none of its own.")
        .args(Args::one("an agent"));

static ROLE: Shape =
    Shape::new("role", "Chooses the agent for one role.").args(Args::one("a role's name")).keys(&[
        Key::required("agent", KeyKind::Text, "The agent, such as `claude` or `cmd:PROGRAM`."),
    ]);

static TIER: Shape = Shape::new("tier", "Chooses the agent for the roles of one tier.")
    .args(Args::one("a tier's name"))
    .keys(&[Key::required(
        "agent",
        KeyKind::Text,
        "The agent, such as `claude` or `cmd:PROGRAM`.",
    )]);

static FALLBACK: Shape = Shape::new(
    "fallback",
    "Chooses the agent that takes over a role during a usage limit or an outage.",
)
.args(Args::one("a role's name"))
.keys(&[Key::required("agent", KeyKind::Text, "The agent, such as `claude` or `cmd:PROGRAM`.")]);

static COST: Shape =
    Shape::new("max-cost", "Limits the known cost of one run.").args(Args::one("US dollars"));

static CALLS: Shape = Shape::new("max-calls", "Limits the number of agent calls in one run.")
    .args(Args::one("a number"));

static TIME: Shape = Shape::new("max-time", "Limits the time that one run spends working.")
    .args(Args::one("a time"));

static OUTAGES: Shape = Shape::new(
    "max-outages",
    "Sets how many times a step tries again after an outage. The default is 6.",
)
.args(Args::one("a number"));

static SET: Shape = Shape::new("set", "Sets an input: plain text, or JSON for a list or a record.")
    .args(Args { what: "an input's name and a value", min: 2, max: 2 });

static NOTIFY: Shape = Shape::new("notify", "Runs this command when a run waits, stops or ends.")
    .args(Args::one("a command"));

static WEBHOOK: Shape =
    Shape::new("webhook", "Sends a POST request to this URL when a run waits, stops or ends.")
        .args(Args::one("a URL"));

static MAY_WRITE: Shape =
    Shape::new("may-write", "Lets confined steps write these files or directories too.")
        .args(Args::at_least(1, "a path"));

static PASS_ENV: Shape = Shape::new(
    "pass-env",
    "Gives confined steps these environment variables, which are withheld by default.",
)
.args(Args::at_least(1, "a variable's name"));

static SETUP: Shape = Shape::new("setup", "Runs this shell command once in each new workspace.")
    .args(Args::one("a command"));

static PRICE: Shape =
    Shape::new("price", "Gives the price of an agent's tokens, for calls that report no cost.")
        .args(Args::one("an agent"))
        .keys(&[
            Key::required("input", KeyKind::Text, "US dollars for a million input tokens."),
            Key::required("output", KeyKind::Text, "US dollars for a million output tokens."),
        ]);

static MCP: Shape = Shape::new("mcp", "Gives one role the tools of an MCP server.")
    .args(Args::one("a role's name"))
    .keys(&[
        Key::required("name", KeyKind::Text, "The name by which the agent knows the server."),
        Key::required("command", KeyKind::Text, "The command that starts the server."),
    ]);

static TRACKER: Shape = Shape::new(
    "tracker",
    "Chooses the issue tracker. The default is that of the git remote's forge.",
)
.args(Args::one("`github`, `gitea`, `forgejo`, `local` or `cmd:PROGRAM`"))
.keys(&[Key::text(
    "token",
    "The environment variables that hold the tracker's credentials, separated by commas.",
)]);

static REMOTE: Shape = Shape::new("remote", "Names the Temporal task queue for remote runs.")
    .args(Args::one("a task queue's name"))
    .keys(&[
        Key::text("git", "The git remote that keeps the runs, by default `origin`."),
        Key::text("timeout", "How long a worker may be silent. The default is `20s`."),
    ]);

static RUN_ON: Shape =
    Shape::new("run-on", "Chooses where the service's runs work. The default is `local`.")
        .args(Args::one("`local` or `remote`"));

static FILL: Shape = Shape::new("fill", "Sets an input of the workflow from the issue.")
    .args(Args::one("an input's name"))
    .keys(&[Key::required(
        "from",
        KeyKind::OneOf(&super::watch::PARTS),
        "The part of the issue to use.",
    )]);

static LABEL: Shape = Shape::new("label", "Starts a run for each issue that gets this label.")
    .args(Args::one("a label"))
    .keys(&[Key::required("workflow", KeyKind::Text, "The workflow to run.")])
    .groups(&[Group::new("fills", Layout::Tagged, &[&FILL])]);

static WATCH: Shape =
    Shape::new("watch", "Configures the service `wf watch`.").groups(&[Group::new(
        "settings",
        Layout::Tagged,
        &[&LABEL, &POLL, &PRIORITY, &RUNS, &RESUMES, &DAY_COST, &DAY_CALLS, &RUN_ON],
    )]);

static POLL: Shape =
    Shape::new("poll", "Sets the time between two polls of the tracker. The default is `30s`.")
        .args(Args::one("a time"));

static PRIORITY: Shape = Shape::new(
    "priority",
    "Starts the issues with these labels first. The most urgent label comes first.",
)
.args(Args::at_least(1, "a label"));

static RUNS: Shape =
    Shape::new("max-runs", "Sets how many runs may work at once. The default is 2.")
        .args(Args::one("a number"));

static RESUMES: Shape = Shape::new(
    "max-resumes",
    "Sets how many times the service resumes an interrupted run. The default is 5.",
)
.args(Args::one("a number"));

static DAY_COST: Shape = Shape::new(
    "max-cost-per-day",
    "Limits the known cost of all the service's runs in one day (UTC).",
)
.args(Args::one("US dollars"));

static DAY_CALLS: Shape = Shape::new(
    "max-calls-per-day",
    "Limits the agent calls of all the service's runs in one day (UTC).",
)
.args(Args::one("a number"));

static WORKFLOW: Shape = Shape::new(
    "workflow",
    "Holds settings that apply to one workflow only, and that override those at the top \
     level.",
)
.args(Args::one("a workflow's name"))
.groups(&[Group::new(
    "settings",
    Layout::Tagged,
    &[
        &AGENT, &ROLE, &TIER, &FALLBACK, &COST, &CALLS, &TIME, &OUTAGES, &SET, &NOTIFY, &WEBHOOK,
        &MAY_WRITE, &PASS_ENV, &SETUP, &PRICE, &MCP,
    ],
)]);

pub(crate) static FILE: Shape = Shape::new("settings", "A file of settings for a repository.")
    .groups(&[Group::new(
        "settings",
        Layout::Tagged,
        &[
            &AGENT, &ROLE, &TIER, &FALLBACK, &COST, &CALLS, &TIME, &OUTAGES, &SET, &NOTIFY,
            &WEBHOOK, &MAY_WRITE, &PASS_ENV, &SETUP, &PRICE, &MCP, &TRACKER, &REMOTE, &WATCH,
            &WORKFLOW,
        ],
    )]);
