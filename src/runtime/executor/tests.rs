//! The executor with no store: all that crosses its interface goes through JSON.

use std::path::Path;

use serde_json::{Value, from_value, json, to_value};

use super::*;
use crate::engine::machine::Event;
use crate::language::diagnostic::Diagnostics;
use crate::runtime::runner::block_on;

struct Remote<'a>(&'a Path, RefCell<Vec<Value>>);

impl Journal for Remote<'_> {
    fn folder(&self) -> RunFolder<'_> {
        RunFolder { id: "r", dir: self.0 }
    }

    fn history(&self) -> Result<History> {
        unreachable!("a run with no workspace needs none")
    }

    fn record(&self, entry: JournalEntry) -> Result<()> {
        self.1.borrow_mut().push(to_value(entry)?);
        Ok(())
    }
}

impl Progress for Remote<'_> {
    fn warnings(&self, _: &Diagnostics) {}
    fn under_way(&self, _: RunFolder<'_>) {}
    fn events(&self, _: &[Event]) {}
    fn action(&self, _: TaskId, _: &str) {}
    fn finished(&self, _: TaskId) {}
}

#[test]
fn a_task_that_is_given_its_memo_again_has_its_effect_once() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    std::fs::write(&log, "a").unwrap();
    let checkout = Repo::init(folder.path(), "Start").unwrap();
    let remote = &Remote(folder.path(), RefCell::default());
    let append = |memo: Value| {
        let step = json!({"step": "write", "path": "log", "text": "b", "mode": "append"});
        let sent = json!({"task": 1, "state": "s", "memo": memo, "activity": {"Builtin": step}});
        let completion = block_on(async {
            let workspaces = Workspaces { journal: remote, checkout: checkout.clone() };
            let (setup, supervisor) = (Setup::default(), Supervisor::start("t", None).unwrap());
            let executor =
                Executor::new(workspaces, setup, &Workflow::default(), supervisor, remote);
            executor.execute(&from_value(sent)?).await
        });
        to_value(completion.unwrap()).unwrap()["Done"]["reply"]["step"]["outcome"].clone()
    };
    assert_eq!(append(Value::Null), "done");
    assert_eq!(append(remote.1.take()[0]["Memo"][1].clone()), "done");
    assert_eq!(std::fs::read_to_string(log).unwrap(), "ab");
}
