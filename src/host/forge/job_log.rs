//! The end of a failed job's log, which is often all that says why it failed.

use super::{CheckState, Forge, ForgeError, Pull, Result};
use crate::shared::markdown::fenced;
use crate::shared::text::tail;

/// They end up in a prompt, and a matrix can fail a hundred times for one reason.
const MOST_LOGS: usize = 5;
const MOST_CHARS: usize = 4000;

/// Adds it to the summaries of the first failed checks that have one.
pub(crate) async fn add_job_logs(forge: &impl Forge, pull: &mut Pull) -> Result<()> {
    let mut added = 0;
    for check in pull.checks.iter_mut().filter(|check| check.state == CheckState::Failed) {
        let end = match forge.job_log(&pull.head, check).await {
            Ok(Some(log)) => end_of(&log),
            Err(error @ ForgeError::SetUp(_)) => return Err(error),
            // The failure stands without its log.
            Err(ForgeError::Outage(_)) => break,
            Ok(None) | Err(_) => continue,
        };
        if !end.is_empty() {
            check.summary += &format!("\n\nThe job's log ends with:\n\n{}", fenced(&end, ""));
            added += 1;
        }
        if added == MOST_LOGS {
            break;
        }
    }
    Ok(())
}

/// Up to the last error, since a job's clean-up can fill pages after that.
fn end_of(log: &str) -> String {
    let mut lines: Vec<&str> =
        log.trim_start_matches('\u{feff}').lines().map(without_time).collect();
    if let Some(last) = lines.iter().rposition(|line| line.starts_with("##[error]")) {
        lines.truncate(last + 1);
    }
    tail(&lines.join("\n"), MOST_CHARS)
}

fn without_time(line: &str) -> &str {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_time = first.len() >= 20 && first.as_bytes()[10] == b'T' && first.starts_with("20");
    if is_time { rest } else { line }
}
