//! Check runs, commit statuses and the base branch's rules, as one list of checks.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use super::suites::Suite;
use crate::host::forge::{Check, CheckState};

/// A check run's summary can fill 64 KB, and ends up in a prompt.
const MOST_SUMMARY_CHARS: usize = 4000;

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub(super) enum RollupContext {
    CheckRun(Box<CheckRun>),
    StatusContext {
        context: String,
        state: String,
        target_url: Option<String>,
        description: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CheckRun {
    name: String,
    status: String,
    conclusion: Option<String>,
    details_url: Option<String>,
    title: Option<String>,
    summary: Option<String>,
    started_at: Option<String>,
    check_suite: Value,
    #[serde(default)]
    annotations: Value,
}

/// Of a check that ran several times on one commit, only the latest run counts.
pub(super) fn latest(reported: Vec<RollupContext>, suites: &[Suite]) -> Vec<Check> {
    let (mut runs, mut statuses) = (Vec::new(), Vec::new());
    for context in reported {
        match context {
            RollupContext::CheckRun(run) => runs.push((run.check(), *run)),
            RollupContext::StatusContext { context, state, target_url, description } => {
                let state = match &*state {
                    "SUCCESS" => CheckState::Passed,
                    "PENDING" | "EXPECTED" => CheckState::Pending,
                    _ => CheckState::Failed,
                };
                let (url, summary) =
                    (target_url.unwrap_or_default(), description.unwrap_or_default());
                statuses.push(Check { name: context, url, summary, state });
            }
        }
    }
    // A run stands for itself where none of its jobs shows how it is doing.
    let unshown = suites.iter().filter_map(|suite| {
        let mut jobs = runs.iter().filter(|(_, run)| run.is_in(suite));
        suite.as_check(suites).filter(|whole| jobs.all(|(job, _)| job.state != whole.state))
    });
    statuses.extend(unshown);
    // A run that has not started is the newest. Within one second, an unfinished run is.
    runs.sort_by_key(|(check, CheckRun { started_at, .. })| {
        (started_at.is_none(), started_at.clone(), check.state == CheckState::Pending)
    });
    let mut checks = IndexMap::new();
    for (check, run) in runs {
        let suite = suites.iter().find(|suite| run.is_in(suite));
        let is_cancelled = run.conclusion.as_deref() == Some("CANCELLED");
        if !suite.is_some_and(|it| (is_cancelled || it.is_cancelled()) && it.is_superseded(suites))
        {
            let source = suite.map_or_else(|| run.check_suite.to_string(), Suite::source);
            checks.insert((source, run.name), check);
        }
    }
    checks.into_values().chain(statuses).collect()
}

/// What the status and conclusion of a check run or a suite come to, also in words.
pub(super) fn verdict(status: &str, conclusion: Option<&str>) -> (CheckState, String) {
    let conclusion = conclusion.filter(|_| status == "COMPLETED");
    let state = match conclusion {
        None => CheckState::Pending,
        Some("SUCCESS" | "NEUTRAL" | "SKIPPED") => CheckState::Passed,
        Some(_) => CheckState::Failed,
    };
    (state, conclusion.unwrap_or(status).to_lowercase().replace('_', " "))
}

impl CheckRun {
    fn is_in(&self, suite: &Suite) -> bool {
        self.check_suite["id"] == suite.id
    }

    fn check(&self) -> Check {
        let (state, ending) = verdict(&self.status, self.conclusion.as_deref());
        let errors = items(&self.annotations["nodes"]).filter_map(error_line);
        let words: Vec<_> = self.title.iter().chain(&self.summary).cloned().chain(errors).collect();
        let words = words.join("\n\n");
        let summary = if words.trim().is_empty() { &ending } else { words.trim() };
        let summary = summary.chars().take(MOST_SUMMARY_CHARS).collect();
        let url = self.details_url.clone().unwrap_or_default();
        Check { name: self.name.clone(), url, summary, state }
    }
}

fn error_line(annotation: &Value) -> Option<String> {
    let message =
        annotation["message"].as_str().filter(|_| annotation["annotationLevel"] == "FAILURE")?;
    Some(match annotation["path"].as_str() {
        // Actions puts there what is about no file.
        None | Some(".github") => message.into(),
        Some(path) => format!("{path}:{}: {message}", annotation["location"]["start"]["line"]),
    })
}

/// The names of the checks that the rules of `base` require.
pub(super) fn required(base: &Value) -> impl Iterator<Item = String> {
    let protected = ["branchProtectionRule", "refUpdateRule"]
        .into_iter()
        .flat_map(|rule| items(&base[rule]["requiredStatusCheckContexts"]));
    let ruled = items(&base["rules"]["nodes"])
        .flat_map(|rule| items(&rule["parameters"]["requiredStatusChecks"]))
        .map(|check| &check["context"]);
    protected.chain(ruled).filter_map(Value::as_str).map(Into::into)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use CheckState::{Failed, Passed, Pending};
    use serde_json::json;

    use super::*;

    /// The job `test` of the run `number`.
    fn job(number: u64, conclusion: Option<&str>) -> Value {
        json!({
            "__typename": "CheckRun", "name": "test", "checkSuite": {"id": number.to_string()},
            "status": conclusion.map_or("QUEUED", |_| "COMPLETED"), "conclusion": conclusion,
            "startedAt": conclusion.map(|_| format!("2026-01-01T10:0{number}:00Z")),
        })
    }

    fn run(number: u64, workflow: &str, event: &str, conclusion: Option<&str>) -> Value {
        json!({
            "id": number.to_string(), "url": "", "app": null,
            "status": conclusion.map_or("QUEUED", |_| "COMPLETED"), "conclusion": conclusion,
            "workflowRun": {"runNumber": number, "event": event, "workflow": {"id": workflow}},
        })
    }

    fn states(reported: &[Value], runs: &[Value]) -> Vec<CheckState> {
        let reported = serde_json::from_value(json!(reported)).unwrap();
        let suites: Vec<Suite> = serde_json::from_value(json!(runs)).unwrap();
        latest(reported, &suites).iter().map(|check| check.state).collect()
    }

    #[test]
    fn only_a_known_good_ending_passes() {
        for conclusion in ["SUCCESS", "NEUTRAL", "SKIPPED"] {
            assert_eq!(states(&[job(1, Some(conclusion))], &[]), [Passed]);
        }
        for conclusion in ["FAILURE", "CANCELLED", "TIMED_OUT", "ACTION_REQUIRED", "STALE", "NEW"] {
            assert_eq!(states(&[job(1, Some(conclusion))], &[]), [Failed]);
        }
        for (state, expected) in
            [("SUCCESS", Passed), ("EXPECTED", Pending), ("PENDING", Pending), ("ERROR", Failed)]
        {
            let status = json!({"__typename": "StatusContext", "context": "ci", "state": state});
            assert_eq!(states(&[status], &[]), [expected]);
        }
    }

    #[test]
    fn a_later_run_replaces_a_failure_of_its_workflow_and_event_and_a_cancelled_run_of_any_event() {
        for (ending, workflow, event, later, expected) in [
            ("FAILURE", "ci", "push", "SUCCESS", &[Passed][..]),
            ("FAILURE", "ci", "pull_request", "SUCCESS", &[Failed, Passed]),
            ("CANCELLED", "ci", "pull_request", "SUCCESS", &[Passed]),
            ("CANCELLED", "ci", "pull_request", "CANCELLED", &[Failed]),
            ("CANCELLED", "ci", "pull_request", "SKIPPED", &[Failed, Passed]),
            ("CANCELLED", "docs", "push", "SUCCESS", &[Failed, Passed]),
        ] {
            let runs = [run(1, "ci", "push", Some(ending)), run(2, workflow, event, Some(later))];
            let jobs = [job(2, Some(later)), job(1, Some(ending))];
            assert_eq!(states(&jobs, &runs), expected, "{ending} {workflow} {event} {later}");
        }
    }

    #[test]
    fn a_run_counts_where_no_job_shows_its_state() {
        let ci = |conclusion| [run(1, "ci", "push", conclusion)];
        assert_eq!(states(&[job(1, Some("SUCCESS"))], &ci(None)), [Passed, Pending]);
        assert_eq!(states(&[job(1, None)], &ci(None)), [Pending]);
        assert_eq!(states(&[], &ci(Some("STARTUP_FAILURE"))), [Failed]);
        assert_eq!(states(&[], &ci(Some("ACTION_REQUIRED"))), [Pending]);
        assert_eq!(states(&[], &ci(Some("SKIPPED"))), []);
    }
}
