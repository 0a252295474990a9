//! Times `wf validate` beside `actionlint`, and on workflows of several sizes. See docs/internals/performance.md.

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

const ROUNDS: usize = 41;
const JOBS: usize = 25;
const STATES: usize = 25;
/// Each stage has three states.
const STAGES: usize = 20;

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name: &str, text: String| {
        let path = folder.path().join(name);
        fs::write(&path, text).expect("a file in the temporary folder");
        path
    };
    let validate = |file: &Path| {
        let wf = std::env::var_os("WF_BENCH_BINARY");
        let mut command = Command::new(wf.unwrap_or(env!("CARGO_BIN_EXE_wf").into()));
        command.arg("validate").arg(file);
        command
    };
    let mut actionlint =
        Command::new(std::env::var_os("ACTIONLINT").unwrap_or("actionlint".into()));
    // Otherwise its time would depend on whether these programs are installed.
    actionlint.args(["-shellcheck=", "-pyflakes="]).arg(write("jobs.yml", jobs()));
    let mut cases = [
        (format!("actionlint, {JOBS} jobs"), actionlint),
        (format!("wf, {STATES} plain states"), validate(&write("plain.kdl", plain_states()))),
        (
            "wf, afk.kdl".into(),
            validate(&Path::new(env!("CARGO_MANIFEST_DIR")).join("workflows/afk.kdl")),
        ),
        (format!("wf, {} stages", STAGES), validate(&write("small.kdl", stages(STAGES)))),
        (format!("wf, {} stages", 10 * STAGES), validate(&write("large.kdl", stages(10 * STAGES)))),
    ];
    // Taking turns spreads any load on the machine over all of them.
    let mut times = [const { Vec::new() }; 5];
    for _ in 0..ROUNDS {
        for ((_, command), times) in cases.iter_mut().zip(&mut times) {
            times.push(time(command));
        }
    }
    let mut medians = [0.0; 5];
    for (((name, _), times), median) in cases.iter().zip(&mut times).zip(&mut medians) {
        times.sort();
        let ms = |at: usize| times[at].as_secs_f64() * 1000.0;
        *median = ms(ROUNDS / 2);
        println!("{name:<22} median {median:7.1} ms, fastest {:7.1} ms", ms(0));
    }
    let [actionlint, plain, afk, small, large] = medians;
    let ratios = [
        ("plain / actionlint", plain / actionlint, 2.0),
        ("afk.kdl / actionlint", afk / actionlint, 7.25),
        ("ten times the states", large / small, 12.0),
    ];
    for (name, ratio, target) in ratios {
        println!("{name:<22} {ratio:5.2} (at most {target})");
    }
    ExitCode::from(u8::from(ratios.iter().any(|(_, ratio, target)| ratio > target)))
}

fn time(command: &mut Command) -> Duration {
    let start = Instant::now();
    let output = command.output().unwrap_or_else(|error| {
        panic!("{command:?}: {error}; set ACTIONLINT to the path of `actionlint`")
    });
    let elapsed = start.elapsed();
    let said = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&said));
    elapsed
}

fn jobs() -> String {
    let job = |n: usize| {
        let needs = n.checked_sub(1).map_or(String::new(), |before| format!("job{before}"));
        let needs = if needs.is_empty() { needs } else { format!("    needs: [{needs}]\n") };
        format!(
            "  job{n}:
{needs}    runs-on: ubuntu-latest
    if: github.event_name == 'push' && !contains(github.ref, 'draft')
    steps:
      - uses: actions/checkout@v4
      - id: test
        run: make test
        env:
          REF: ${{{{ github.sha }}}}
      - if: steps.test.outcome == 'failure'
        run: make report
"
        )
    };
    format!("on: push\njobs:\n{}", (0..JOBS).map(job).collect::<String>())
}

/// A row of states that each run a command, and the two that end it.
fn plain_states() -> String {
    let last = STATES - 2;
    let state = |n: usize| {
        format!(
            r#"state "step{n}" {{
    run "make" "part-{n}"
    on "done" goto="step{next}"
    on "fail" goto="stopped"
}}
"#,
            next = n + 1
        )
    };
    format!(
        r#"workflow "plain" format=1 start="step0"
{}state "step{last}" {{ end "success" }}
state "stopped" {{ end "failure" }}
"#,
        (0..last).map(state).collect::<String>()
    )
}

/// A row of stages. Each has two nested loops, conditions, two variables and a requirement.
fn stages(count: usize) -> String {
    let stage = |n: usize| {
        let next = n + 1;
        format!(
            r#"
require "tested {n}" from="change{n}" to="change{next}" through="test{n}:done"
state "change{n}" {{
    agent "author" text="Do part {n} of {{{{task}}}}.\n{{{{#if last.message}}}}{{{{last.message}}}}{{{{/if}}}}"
    on "done" goto="test{n}"
}}
state "test{n}" {{
    run "make" "test-{n}" into="tests{n}"
    on "done" when="strict" goto="judge{n}"
    on "done" goto="change{next}"
    on "fail" when="tests{n}.code != 127" max=3 goto="change{n}"
    on "fail" goto="stopped"
}}
state "judge{n}" {{
    agent "judge" text="Judge {{{{task}}}}: {{{{tests{n}.stdout}}}}" output="verdict" into="verdict{n}"
    on "done" when="verdict{n}.notes.exists(note, note.blocks)" max=2 goto="change{n}"
    on "done" goto="change{next}"
}}
"#
        )
    };
    format!(
        r#"workflow "stages" format=1 start="change0"
input "task" type="string"
input "strict" type="bool" default=#true
type "verdict" is="{{notes: list<{{title: string, blocks: bool}}>}}"
role "author" {{ writes "src/**" }}
role "judge"
{}
state "change{count}" {{ end "success" }}
state "stopped" {{ end "failure" }}
"#,
        (0..count).map(stage).collect::<String>()
    )
}
