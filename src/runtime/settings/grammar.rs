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

pub(super) static FILE: Shape =
    Shape::new("settings", "A repository's settings.").groups(&[Group::new(
        "settings",
        Layout::Tagged,
        &[
            &AGENT, &ROLE, &TIER, &FALLBACK, &COST, &CALLS, &TIME, &OUTAGES, &SET, &NOTIFY,
            &WEBHOOK, &MAY_WRITE, &PASS_ENV, &SETUP, &PRICE, &MCP, &WORKFLOW,
        ],
    )]);
