//! Times the pages of large runs in Chromium beside those of small ones, for docs/internals/performance.md.

mod support;

use std::env;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{ExitCode, Stdio};

use serde_json::json;
use support::{Project, json, measure, row, time};

const MOST_MS: f64 = 1000.0;

fn main() -> ExitCode {
    measure(&[("steps", steps), ("transcript", transcript)])
}

fn steps(project: &Project) -> bool {
    project.park_after("small", 10);
    project.park_after("large", 10_000);
    let pages = [
        ("Overview", ""),
        ("Graph", "/graph"),
        ("Timeline", "/timeline"),
        ("Changes", "/changes"),
        ("Spending", "/spending"),
        ("A step", "/steps/10"),
    ];
    pages.iter().fold(true, |met, (name, page)| {
        met & compare(project, &format!("{name} of a run of 10,000 steps"), page, "10 steps")
    })
}

fn transcript(project: &Project) -> bool {
    let said =
        json!({"type": "text", "text": "The next file is read, and then the tests are run."});
    let tool =
        json!({"type": "tool_use", "name": "Bash", "input": {"command": "make test ".repeat(20)}});
    let event = json!({"type": "assistant", "message": {"content": [said, tool]}});
    let (role, step) = (r#"role "author""#, r#"agent "author" text="Go.""#);
    let flow = project.flow("talk", role, step, 1, r#"end "success""#);
    for (id, bytes) in [("small", 5_000), ("large", 50_000_000)] {
        let agent = project.agent(&format!("yes '{event}' | head -c {bytes} >&2"));
        time(&mut project.wf(&["run", &flow, "--id", id, "--agent", &agent]), 0);
    }
    let log = project.root.join(".git/wf/runs/large/tasks/1/transcript.log");
    assert_eq!(log.metadata().expect("a transcript").len(), 50_000_000);
    compare(project, "A step with a transcript of 50 MB", "/steps/1", "5 kB")
}

/// Opens the same page of the runs `large` and `small`.
fn compare(project: &Project, work: &str, page: &str, baseline: &str) -> bool {
    let packages =
        env::var_os("WF_TEST_BROWSER").expect("WF_TEST_BROWSER, from .ci/install-browser");
    let chromium = env::var_os("WF_TEST_CHROMIUM").expect("WF_TEST_CHROMIUM, Chromium's path");
    let mut ui = project.wf(&["ui", "--no-open"]);
    let mut ui = ui.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("wf");
    let address = BufReader::new(ui.stdout.take().expect("a pipe")).lines().next();
    let address = address.and_then(Result::ok).expect("an address");
    let [large, small] =
        ["large", "small"].map(|id| address.replace("/?", &format!("/runs/{id}{page}?")));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/open.cjs");
    let mut node = project.run("node", &[script, &large, &small]);
    let times = json(
        node.env("NODE_PATH", Path::new(&packages).join("node_modules"))
            .env("WF_TEST_CHROMIUM", chromium),
    );
    ui.kill().and_then(|()| ui.wait()).expect("a server that ends");

    let [large, small] = [0, 1].map(|at| times[at].as_f64().expect("a time"));
    let cells = format!(
        "{large:.0} ms | {baseline}, {small:.0} ms | {:.1} times | under 1 s",
        large / small
    );
    row(work, &cells, large < MOST_MS)
}
