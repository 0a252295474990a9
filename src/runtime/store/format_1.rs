//! Reading the records of store format 1. They are rewritten only when the run is moved on.

use serde_json::{Value, json};

use super::run::FORMAT;
use super::{Isolation, Result, Run};
use crate::engine::machine::Task;
use crate::language::spec::builtin::LABEL_FIELD;

/// Such a run worked in `work_tree`, which during a `visit` was a linked worktree of `home`.
pub(super) fn upgrade_setup(setup: &mut Value) {
    let Some(fields) = setup.as_object_mut() else { return };
    let Some(work_tree) = fields.remove("work_tree") else { return };
    let visit = fields.remove("visit").unwrap_or_default();
    let checkout = visit.get("home").unwrap_or(&work_tree).clone();
    let visit =
        visit.get("branch").map(|name| json!({"worktree": {"path": work_tree, "branch": name}}));
    let isolation = Isolation { follows_settings: true, ..Isolation::default() };
    let added = json!({
        "checkout": checkout, "common_dir": "", "visit": visit, "isolation": isolation, "env_files": [],
    });
    fields.extend(added.as_object().cloned().unwrap_or_default());
}

/// `wf` itself could ask whose some changes were. They now stay where they are, so there is nothing to ask.
pub(super) fn upgrade_status(run_status: &mut Value) {
    if run_status["question"].is_object() && run_status["question"]["task"].is_null() {
        let details = run_status["question"]["details"].as_str().unwrap_or_default();
        let message = format!(
            "An agent step was interrupted. These changes were made since it began, and stay in your checkout:\n{details}"
        );
        *run_status = json!({"status": "interrupted", "message": message, "question": null});
    }
}

/// A built-in step was named only beside its action.
pub(super) fn read_task(stored: &str) -> Result<Task> {
    let mut task: Value = serde_json::from_str(stored)?;
    let label = task["step"].clone();
    if let Some(Value::Object(builtin)) = task.pointer_mut("/action/builtin") {
        builtin.insert(LABEL_FIELD.into(), label);
    }
    Ok(serde_json::from_value(task)?)
}

impl Run {
    pub fn is_format_1(&self) -> Result<bool> {
        Ok(self.db.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? == 1)
    }

    pub fn leave_format_1(&self) -> Result<()> {
        // What steps that were cut off had noted: an append now notes its mirror's length too, and a
        // worktree is found by looking.
        self.atomically(|| {
            Ok(self.db.execute_batch(&format!(
                "UPDATE tasks SET memo = json_array(memo + 0, 0) WHERE ended IS NULL AND step = 'write' AND memo IS NOT NULL;
                 UPDATE tasks SET memo = NULL WHERE ended IS NULL AND step IN ('git/worktree', 'git/cleanup');
                 CREATE TABLE recent_replies (seq INTEGER PRIMARY KEY, task INTEGER NOT NULL);
                 PRAGMA user_version = {FORMAT};"
            ))?)
        })
    }
}
