//! Whether a rule's runs could start. Another `wf` finds that out, since the service would keep
//! the memory that proving a workflow takes for as long as it lives.

use std::io::{self, Seek};

use crate::host::process;
use crate::runtime::runner::Launch;
use crate::runtime::{Project, Result, RunError, Silent, Start};

/// The hidden subcommand that calls [`try_rule`].
pub(crate) const TRIAL: &str = "__try-rule";

pub(super) fn check_in_child(project: &Project, label: &str, start: &Start) -> Result<()> {
    let run = || -> io::Result<_> {
        let mut input = tempfile::tempfile()?;
        serde_json::to_writer(&input, &(label, start))?;
        input.rewind()?;
        process::wf()?.arg(TRIAL).current_dir(&project.cwd).stdin(input).output()
    };
    let output = run().map_err(RunError::System)?;
    let refusal = || RunError::Usage(String::from_utf8_lossy(&output.stderr).trim_end().into());
    output.status.success().then_some(()).ok_or_else(refusal)
}

/// Reads the label and the start of a sample run on standard input.
pub(crate) fn try_rule() -> std::result::Result<(), String> {
    let (label, start): (String, Start) =
        serde_json::from_reader(io::stdin().lock()).map_err(|error| error.to_string())?;
    let project = Project::at(".".as_ref()).map_err(|error| error.to_string())?;
    Launch::new(&project, start, &Silent).and_then(|it| it.check()).map(drop).map_err(|error| {
        match error {
            RunError::Settings(found) | RunError::Spec(found) => {
                format!("no run could start for the label `{label}`:\n{}", found.render(false))
            }
            error => format!(
                "no run could start for the label `{label}`. `wf watch` takes agents and inputs \
             only from the settings and the rule's `fill` lines.\n`wf run` would say: {error}"
            ),
        }
    })
}
