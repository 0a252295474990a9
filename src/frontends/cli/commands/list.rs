use console::{Alignment, measure_text_width, pad_str};

use super::*;
use crate::runtime::Digest;
use crate::runtime::store::{StoreError, Summary, is_inside_step};

/// List this repository's runs, newest first
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let store = session.store()?;
        session.refresh(None, &TerminalProgress::plain());
        let mut runs = Vec::new();
        for id in store.ids()? {
            match store.open(Some(&id)).and_then(|run| run.summary()) {
                Ok(summary) => runs.push(summary),
                Err(error) => say(format!("warning: the run `{id}` is left out: {error}")),
            }
        }
        if is_inside_step() {
            runs.iter_mut().for_each(|run| run.run_status = run.run_status.concealed());
        }
        if session.json {
            let entry = |run: &Summary| {
                let Summary { id, workflow, state, run_status, started, updated, .. } = run;
                json!({ "id": id, "status": run_status.status, "workflow": workflow, "state": state, "started": started, "updated": updated, "digest": digest(run) })
            };
            print_json(&json!({ "runs": runs.iter().map(entry).collect::<Vec<_>>() }));
        } else if runs.is_empty() {
            say(StoreError::Empty);
        } else {
            print_table(&runs);
        }
        Ok(Exit::Success)
    }
}

fn digest(run: &Summary) -> Vec<String> {
    Digest::new(&run.run_status, &run.brief).lines().collect()
}

fn print_table(runs: &[Summary]) {
    let row = |Summary { id, run_status, workflow, state, started, .. }: &Summary| {
        [id, &run_status.status.to_string(), workflow, state, started].map(|cell| plain(cell))
    };
    let heading = ["ID", "STATUS", "WORKFLOW", "STATE", "STARTED"].map(String::from);
    let rows: Vec<[String; 5]> = [heading].into_iter().chain(runs.iter().map(row)).collect();
    let widths: [usize; 5] = std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
    });
    for (row, below) in rows.iter().zip([Vec::new()].into_iter().chain(runs.iter().map(digest))) {
        let cells = row.iter().zip(widths);
        let cells = cells.map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        print(cells.collect::<Vec<_>>().join("  ").trim_end());
        below.iter().for_each(|line| print(format!("  {line}")));
    }
}
