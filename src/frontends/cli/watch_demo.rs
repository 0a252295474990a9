//! A demo of `wf watch`, with scripted people on the local tracker.

use std::collections::BTreeMap;

use super::view::{TerminalProgress, indent, plain, say};
use super::{Exit, Result, Session};
use crate::host::tracker::Local;
use crate::runtime::store::Status;
use crate::runtime::watch::{Mode, Watch};

/// `answers` has the comment with which a question on each issue is answered.
pub(super) fn play(
    session: &Session,
    mut answers: BTreeMap<String, String>,
    is_unconfined: bool,
) -> Result<Exit> {
    let (tracker, store) = (Local::of(&session.repo()?), session.store()?);
    let runs = loop {
        let progress = &TerminalProgress::plain();
        Watch { project: session, mode: Mode::UntilIdle, is_unconfined, progress }.serve()?;
        let runs = store.ids()?.into_iter().map(|id| store.open(Some(&id))?.summary());
        let runs = runs.collect::<Result<Vec<_>, _>>()?;
        let waiting = runs.iter().filter(|run| run.run_status.status == Status::Waiting);
        let mut asking = waiting.filter_map(|run| run.issue.as_ref());
        let Some((id, answer)) = asking.find_map(|issue| answers.remove_entry(&issue.id)) else {
            break runs;
        };
        say(format!("A maintainer comments on issue {id}: {answer}"));
        tracker.add_comment(&id, "maintainer", &answer)?;
    };
    for id in tracker.ids() {
        let Some(issue) = tracker.load(&id)? else { continue };
        say(format!(
            "\nIssue {id} ({}): {}",
            if issue.open { "open" } else { "closed" },
            plain(&issue.title)
        ));
        for comment in &issue.comments {
            let lines = comment.body.lines().skip(comment.key().iter().count());
            let text: Vec<_> =
                lines.filter(|it| !it.is_empty() && !it.starts_with("```")).collect();
            say(format!("  {}:\n{}", plain(&comment.author), indent(&text.join("\n"), 4)));
        }
    }
    say(format!("\nTo see the runs:\n  {} ui", session.program));
    session.print_if_json(&serde_json::json!({ "runs": runs }));
    let unfinished = runs.iter().map(|run| run.run_status.status).find(|it| *it != Status::Success);
    Ok(unfinished.map_or(Exit::failing_if(runs.is_empty()), Exit::from))
}
