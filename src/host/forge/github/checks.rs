//! Check runs, commit statuses and the base branch's rules, as one list of checks.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

use crate::host::forge::{Check, CheckState};

/// A check run's summary can fill 64 KB, and ends up in a prompt.
const MOST_SUMMARY_CHARS: usize = 4000;

#[derive(Deserialize)]
#[serde(tag = "__typename", rename_all_fields = "camelCase")]
pub(super) enum RollupContext {
    CheckRun {
        name: String,
        status: String,
        conclusion: Option<String>,
        details_url: Option<String>,
        title: Option<String>,
        summary: Option<String>,
        started_at: Option<String>,
        /// Its app, workflow and event, which tell apart the runs that share a name.
        check_suite: Value,
    },
    StatusContext {
        context: String,
        state: String,
        target_url: Option<String>,
        description: Option<String>,
    },
}

/// Of a check that ran several times on one commit, only the latest run counts.
pub(super) fn latest(reported: Vec<RollupContext>) -> Vec<Check> {
    let mut checks: Vec<_> = reported.into_iter().map(RollupContext::read).collect();
    // A run that has not started is the newest. Within one second, an unfinished run is.
    checks.sort_by_key(|(_, started, check)| {
        (started.is_none(), started.clone(), check.state == CheckState::Pending)
    });
    let keyed = checks.into_iter().map(|(source, _, check)| ((source, check.name.clone()), check));
    IndexMap::<_, _>::from_iter(keyed).into_values().collect()
}

impl RollupContext {
    /// Where it comes from, when it started, and what it says.
    fn read(self) -> (String, Option<String>, Check) {
        match self {
            RollupContext::CheckRun {
                name,
                status,
                conclusion,
                details_url,
                title,
                summary,
                started_at,
                check_suite,
            } => {
                let conclusion = conclusion.filter(|_| status == "COMPLETED");
                let state = match conclusion.as_deref() {
                    None => CheckState::Pending,
                    Some("SUCCESS" | "NEUTRAL" | "SKIPPED") => CheckState::Passed,
                    Some(_) => CheckState::Failed,
                };
                let ending = conclusion.unwrap_or(status).to_lowercase().replace('_', " ");
                let words: Vec<_> = title.into_iter().chain(summary).collect();
                let words = words.join("\n\n");
                let summary = if words.trim().is_empty() { &ending } else { words.trim() };
                let summary = summary.chars().take(MOST_SUMMARY_CHARS).collect();
                let url = details_url.unwrap_or_default();
                (check_suite.to_string(), started_at, Check { name, url, summary, state })
            }
            RollupContext::StatusContext { context, state, target_url, description } => {
                let state = match &*state {
                    "SUCCESS" => CheckState::Passed,
                    "PENDING" | "EXPECTED" => CheckState::Pending,
                    _ => CheckState::Failed,
                };
                let (url, summary) =
                    (target_url.unwrap_or_default(), description.unwrap_or_default());
                (String::new(), None, Check { name: context, url, summary, state })
            }
        }
    }
}

/// Adds as pending each check that the rules of `base` require, and that has not reported.
pub(super) fn add_required(checks: &mut Vec<Check>, base: &Value) {
    let protected = ["branchProtectionRule", "refUpdateRule"]
        .into_iter()
        .flat_map(|rule| items(&base[rule]["requiredStatusCheckContexts"]));
    let ruled = items(&base["rules"]["nodes"])
        .flat_map(|rule| items(&rule["parameters"]["requiredStatusChecks"]))
        .map(|check| &check["context"]);
    for name in protected.chain(ruled).filter_map(Value::as_str) {
        if checks.iter().all(|check| check.name != name) {
            checks.push(Check::pending(name, "it is required, and has not reported"));
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use CheckState::{Failed, Passed, Pending};
    use serde_json::json;

    use super::*;

    fn run(workflow: &str, started: Option<&str>, conclusion: Option<&str>) -> Value {
        json!({
            "__typename": "CheckRun", "name": "test", "startedAt": started,
            "status": conclusion.map_or("QUEUED", |_| "COMPLETED"), "conclusion": conclusion,
            "checkSuite": {"workflowRun": {"workflow": {"name": workflow}}},
        })
    }

    fn states(reported: &[Value]) -> Vec<CheckState> {
        let reported = serde_json::from_value(json!(reported)).unwrap();
        latest(reported).iter().map(|check| check.state).collect()
    }

    #[test]
    fn only_a_known_good_ending_passes() {
        for conclusion in ["SUCCESS", "NEUTRAL", "SKIPPED"] {
            assert_eq!(states(&[run("ci", None, Some(conclusion))]), [Passed]);
        }
        for conclusion in ["FAILURE", "CANCELLED", "TIMED_OUT", "ACTION_REQUIRED", "STALE", "NEW"] {
            assert_eq!(states(&[run("ci", None, Some(conclusion))]), [Failed]);
        }
        for (state, expected) in
            [("SUCCESS", Passed), ("EXPECTED", Pending), ("PENDING", Pending), ("ERROR", Failed)]
        {
            let status = json!({"__typename": "StatusContext", "context": "ci", "state": state});
            assert_eq!(states(&[status]), [expected]);
        }
    }

    #[test]
    fn a_later_run_replaces_one_of_the_same_workflow_only() {
        let failed = run("ci", Some("2026-01-01T10:00:00Z"), Some("CANCELLED"));
        let later = Some("2026-01-01T10:05:00Z");
        assert_eq!(states(&[run("ci", later, Some("SUCCESS")), failed.clone()]), [Passed]);
        assert_eq!(states(&[run("ci", None, None), failed.clone()]), [Pending]);
        assert_eq!(states(&[failed, run("docs", later, Some("SUCCESS"))]), [Failed, Passed]);
    }

    #[test]
    fn a_required_check_is_added_once_unless_it_has_reported() {
        let mut checks = vec![Check::pending("test", "")];
        let required = json!({"requiredStatusChecks": [{"context": "lint"}, {"context": "docs"}]});
        let base = json!({
            "branchProtectionRule": null,
            "refUpdateRule": {"requiredStatusCheckContexts": ["test", "lint"]},
            "rules": {"nodes": [{"parameters": null}, {"parameters": required}]},
        });
        add_required(&mut checks, &base);
        let names: Vec<_> = checks.iter().map(|check| &check.name).collect();
        assert_eq!(names, ["test", "lint", "docs"]);
    }
}
