//! What Temporal has recorded of a run.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::machine::poll_until;
use super::team::Team;
use crate::support::Output;

impl Team<'_> {
    /// Of a run that has ended, the latest first. There is one more each time it continued as new.
    fn executions(&self, id: &str) -> Vec<Value> {
        let query = format!(
            "WorkflowId STARTS_WITH 'wf/{id}/' AND TaskQueue STARTS_WITH '{}@'",
            self.queue
        );
        let mut listed = Vec::new();
        poll_until("Temporal lists the workflow as completed", || {
            listed = self.server.workflow(&["list", "--query", &query]).as_array().unwrap().clone();
            listed.iter().any(|it| it["status"] == "WORKFLOW_EXECUTION_STATUS_COMPLETED")
        });
        listed.iter_mut().map(|it| it["execution"].take()).collect()
    }

    pub fn histories(&self, id: &str) -> Vec<Value> {
        let show = |it: &Value| {
            let [id, run] = ["workflowId", "runId"].map(|key| it[key].as_str().unwrap());
            self.server.workflow(&["show", "--workflow-id", id, "--run-id", run])
        };
        self.executions(id).iter().map(show).collect()
    }

    /// The latest history, in the form that replays.
    pub fn record(&self, id: &str) -> String {
        let workflow = self.executions(id)[0]["workflowId"].as_str().unwrap().to_owned();
        Output::of(self.command("wf-temporal").args(["history", &workflow])).expect(0).stdout
    }

    pub fn replay_history(&self, history: &str) -> Output {
        let file = self.write_outside("history.json", history);
        Output::of(self.command("wf-temporal").args(["replay", &file]))
    }
}

/// Every payload in a history, decoded.
pub fn payloads(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) if fields.contains_key("metadata") && value["data"].is_string() => {
            let bytes = BASE64_STANDARD.decode(value["data"].as_str().unwrap()).unwrap();
            vec![String::from_utf8_lossy(&bytes).into_owned()]
        }
        Value::Object(fields) => fields.values().flat_map(payloads).collect(),
        Value::Array(items) => items.iter().flat_map(payloads).collect(),
        _ => Vec::new(),
    }
}
