//! How an agent at work reaches `wf`: as tools over MCP, or through the command line.

use std::path::PathBuf;

use crate::host::secrets::KEY_VARIABLE;
use crate::shared::BRIEF_FIELDS;

pub(crate) const UPDATE: &str = "MissionUpdate";
pub(crate) const SEARCH: &str = "SearchTaskConversation";
pub(crate) const LESSONS: &str = "RecordLessons";
pub(crate) const STORE_VARIABLE: &str = "WF_STORE";

#[derive(Clone, Debug)]
pub(crate) struct Tools {
    /// `wf` itself.
    pub program: PathBuf,
    /// Where the runner listens for it.
    pub store: PathBuf,
    /// Tells the store which task is calling.
    pub key: String,
}

impl Tools {
    pub(super) fn env(&self) -> [(&'static str, String); 3] {
        [
            ("WF_BIN", self.program.to_string_lossy().into_owned()),
            (STORE_VARIABLE, self.store.to_string_lossy().into_owned()),
            (KEY_VARIABLE, self.key.clone()),
        ]
    }
}

pub(super) fn guide(has_mcp: bool, is_subtask: bool) -> String {
    let [update, search, lessons] = if has_mcp {
        [UPDATE, SEARCH, LESSONS]
    } else {
        [
            r#""$WF_BIN" brief --set FIELD=TEXT"#,
            r#""$WF_BIN" search QUERY"#,
            r#""$WF_BIN" lessons --add TEXT"#,
        ]
    };
    let update = if is_subtask {
        "This step is a subtask, and cannot change the run's brief.".to_owned()
    } else {
        let fields = BRIEF_FIELDS.join(", ");
        format!(
            "`{update}` replaces fields of the run's brief, which every later step reads: {fields}."
        )
    };
    format!(
        "# The run's memory\n\n- {update}\n\
         - `{search}` finds text in the person's comments and in earlier transcripts.\n\
         - `{lessons}` passes on what later steps would otherwise have to find out again."
    )
}
