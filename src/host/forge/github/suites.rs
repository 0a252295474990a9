//! Check suites. Each run of an Actions workflow is one, and is there before any of its jobs is.

use serde::Deserialize;
use serde_json::Value;

use super::checks::verdict;
use crate::host::forge::{Check, CheckState};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Suite {
    pub id: String,
    status: String,
    conclusion: Option<String>,
    url: String,
    app: Value,
    /// Null for other apps, and for a token that may not read Actions.
    workflow_run: Value,
}

impl Suite {
    /// Its app, workflow and event, which tell apart the check runs that share a name.
    pub fn source(&self) -> String {
        format!("{} {} {}", self.app["slug"], self.workflow(), self.workflow_run["event"])
    }

    pub fn is_cancelled(&self) -> bool {
        self.conclusion.as_deref() == Some("CANCELLED")
    }

    /// Whether a later run of its workflow does its work. A concurrency group cancels across events.
    pub fn is_superseded(&self, all: &[Suite]) -> bool {
        let number = |suite: &Suite| suite.workflow_run["runNumber"].as_u64();
        all.iter().any(|other| {
            other.workflow() == self.workflow()
                && number(other) > number(self)
                && other.conclusion.as_deref() != Some("SKIPPED")
        })
    }

    /// A run of Actions that is unfinished or has failed. Other apps leave suites queued for ever.
    pub fn as_check(&self, all: &[Suite]) -> Option<Check> {
        let is_actions = self.workflow_run.is_object() || self.app["slug"] == "github-actions";
        let (state, words) = match verdict(&self.status, self.conclusion.as_deref()) {
            // A maintainer has to let it run.
            _ if self.conclusion.as_deref() == Some("ACTION_REQUIRED") => {
                (CheckState::Pending, "it needs approval".into())
            }
            verdict => verdict,
        };
        let is_over = self.status == "COMPLETED" && self.is_superseded(all);
        let name = self.workflow_run["workflow"]["name"].as_str().unwrap_or("GitHub Actions");
        let summary = format!("The workflow's run: {words}");
        (is_actions && state != CheckState::Passed && !is_over).then(|| Check {
            name: name.into(),
            url: self.url.clone(),
            summary,
            state,
        })
    }

    fn workflow(&self) -> &Value {
        &self.workflow_run["workflow"]["id"]
    }
}
