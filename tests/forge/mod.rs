//! The `pr` steps against the local forge, and against a Gitea that fails.

mod crashes;
mod errors;
mod local;

use crate::support::Sandbox;

const OPEN: &str = r#""open" title="Add a" body="Because.""#;
const STATUS: &str = r#""status" number="1""#;
const WAIT: &str = r#""wait" number="1" poll="20ms" limit="60s""#;
const MERGE: &str = r#""merge" number="1""#;

/// On the branch `work`, which adds `a.txt` and is pushed to a bare `origin`.
fn pushed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["clone", "-q", "--bare", ".", "../outside/origin.git"]);
    sandbox.git(&["remote", "add", "origin", sandbox.outside.join("origin.git").to_str().unwrap()]);
    sandbox.git(&["switch", "-qc", "work"]);
    sandbox.push_file("a.txt", "a\n");
    sandbox
}

fn opened() -> Sandbox {
    let sandbox = pushed();
    sandbox.pr(OPEN).done();
    sandbox
}
