//! The `watch` block: which issues start which runs, and within what limits.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::WorkflowCatalog;
use super::read::repeats;
use crate::engine::spending::{Cap, Measure};
use crate::language::diagnostic::{Code, Problem, Text};
use crate::language::syntax::Node;

/// Of an issue, for `fill`.
pub(super) const PARTS: [&str; 6] = ["id", "url", "title", "body", "text", "labels"];
const POLLS: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(50)..=Duration::from_secs(86_400);
const MOST_RUNS: usize = 1000;

#[derive(Debug, Clone)]
pub(crate) struct WatchSettings {
    /// The first whose label an issue has is the one that counts.
    pub rules: Vec<Rule>,
    pub poll: Duration,
    pub priority: Vec<String>,
    pub resumes: u32,
    pub limits: Limits,
    pub is_remote: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Rule {
    pub label: String,
    pub workflow: Text,
    /// Each input, with the part of the issue that fills it.
    pub fills: Vec<(Text, String)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub runs: usize,
    pub cost_per_day: Option<f64>,
    pub calls_per_day: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { runs: 2, cost_per_day: None, calls_per_day: None }
    }
}

impl WatchSettings {
    pub(super) fn read(block: &Node, problems: &mut Vec<Problem>) -> Self {
        let (poll, limits) = (Duration::from_secs(30), Limits::default());
        let mut watch = Self {
            rules: Vec::new(),
            poll,
            priority: Vec::new(),
            resumes: 5,
            limits,
            is_remote: false,
        };
        let name = |node: &Node| match node.kind() {
            "label" => format!("label {}", node.arg_str().trim().to_lowercase()),
            kind => kind.into(),
        };
        problems.extend(repeats(block.children.iter(), name));
        for node in &block.children {
            problems.extend(repeats(node.children.iter(), Node::arg_str));
            if let (Some(value), Err(form)) = (node.arg(), watch.apply(node)) {
                let message = format!("`{}` takes {form}", node.kind());
                problems.push(Problem::new(Code::InvalidValue, value.span, message));
            }
        }
        watch
    }

    fn apply(&mut self, node: &Node) -> Result<(), &'static str> {
        let (value, limits) = (node.arg_str().trim(), &mut self.limits);
        match node.kind() {
            "label" if value.is_empty() => return Err("a label's name"),
            "label" => self.rules.extend(Rule::read(node)),
            "priority" => self.priority = node.args.iter().map(|it| it.value.clone()).collect(),
            "poll" => {
                let time = humantime::parse_duration(value).ok().filter(|it| POLLS.contains(it));
                self.poll = time.ok_or("a time from `50ms` to `24h`")?;
            }
            "run-on" if matches!(value, "local" | "remote") => self.is_remote = value == "remote",
            "run-on" => return Err("`local` or `remote`"),
            "max-resumes" => self.resumes = value.parse().map_err(|_| "a whole number")?,
            "max-runs" => {
                let runs = value.parse().ok().filter(|runs| *runs <= MOST_RUNS);
                limits.runs = runs.ok_or("a whole number up to 1000")?;
            }
            "max-cost-per-day" => match Measure::Cost.read(value) {
                Ok(Cap::Cost(most)) => limits.cost_per_day = most,
                _ => return Err("US dollars such as `25`, or `none`"),
            },
            "max-calls-per-day" => match Measure::Calls.read(value) {
                Ok(Cap::Calls(most)) => limits.calls_per_day = most,
                _ => return Err("a whole number, or `none`"),
            },
            _ => {}
        }
        Ok(())
    }
}

impl Rule {
    fn read(node: &Node) -> Option<Self> {
        let fill = |it: &Node| Some((it.arg()?.clone(), it.prop("from")?.value.clone()));
        let (label, workflow) = (node.arg_str().trim().into(), node.prop("workflow")?.clone());
        Some(Self { label, workflow, fills: node.children.iter().filter_map(fill).collect() })
    }

    /// A workflow that is named by its file is checked when the service starts.
    pub(super) fn check(&self, catalog: &impl WorkflowCatalog) -> Vec<Problem> {
        let (name, names) = (&self.workflow.value, catalog.names());
        if !names.contains(name) {
            let problem = || Problem::unknown_name("workflow", name, self.workflow.span, &names);
            return Vec::from_iter((!name.contains(['.', '/', ':'])).then(problem));
        }
        let Some(workflows) = catalog.load(Some(name)) else { return Vec::new() };
        let inputs: Vec<&String> = workflows.iter().flat_map(|it| it.inputs.keys()).collect();
        let unknown = self.fills.iter().filter(|(input, _)| !inputs.contains(&&input.value));
        unknown.map(|(it, _)| Problem::unknown_name("input", &it.value, it.span, &inputs)).collect()
    }
}
