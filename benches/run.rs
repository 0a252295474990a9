//! Times runs beside their baselines, and prints the rows of the table in docs/performance.md.

mod support;

use std::fs;
use std::process::{Command, ExitCode};
use std::time::Duration;

use support::{Project, TRUE, WAITING, json, measure, row, time};

fn main() -> ExitCode {
    measure(&[("steps", steps), ("scope", scope), ("long", long_run), ("memory", memory)])
}

fn steps(project: &Project) -> bool {
    let flow = project.flow("steps", "", TRUE, 300, r#"end "success""#);
    // `true` alone would be the shell's own command, and start no process.
    let script = "program=$(type -P true); for _ in {1..300}; do $program; done";
    let [wf, bash] =
        medians(15, [(project.wf(&["run", &flow]), 0), (project.run("bash", &["-c", script]), 0)]);
    ratio_row("300 steps that run `true`", wf, "a bash loop", bash, 2.0)
}

fn scope(project: &Project) -> bool {
    for number in 0..50_000 {
        let folder = project.root.join(format!("part{}/module{}", number / 2500, number / 50));
        fs::create_dir_all(&folder).expect("a folder in the project");
        fs::write(folder.join(format!("file{number}.txt")), number.to_string()).expect("a file");
    }
    // Git reads every file again that is as new as its index.
    std::thread::sleep(Duration::from_millis(1100));
    project.git(&["-c", "core.bigFileThreshold=0", "-c", "core.compression=0", "add", "-A"]);
    project.git(&["commit", "-qm", "Add files"]);
    project.git(&["repack", "-adq", "--window=0"]);
    project.git(&["status"]);
    let agent = project.agent("echo more >> part0/module0/file0.txt");
    let run = |steps: usize| {
        let (role, step) =
            (r#"role "author" { writes "part0/**" }"#, r#"agent "author" text="Go.""#);
        let flow = project.flow(&format!("scope{steps}"), role, step, steps, r#"end "success""#);
        (project.wf(&["run", &flow, "--agent", &agent]), 0)
    };
    let [one, five, status] = medians(7, [run(1), run(5), (project.run("git", &["status"]), 0)]);
    ratio_row("an agent step in 50,000 files", (five - one) / 4.0, "`git status`", status, 3.0)
}

fn long_run(project: &Project) -> bool {
    project.park_after("short", 10);
    project.park_after("long", 10_000);
    let mut met = true;
    for (verb, code) in [("status", 0), ("resume", WAITING)] {
        let [long, short] =
            medians(15, ["long", "short"].map(|id| (project.wf(&[verb, id]), code)));
        let cells = format!("{long:.1} ms | after 10 steps, {short:.1} ms | | under 100 ms");
        met &= row(&format!("`{verb}` after 10,000 steps"), &cells, long < 100.0);
    }
    let log = json(&mut project.wf(&["log", "long", "--json"]));
    let events = log["events"].as_array().expect("events").iter();
    let starts: Vec<_> = events
        .filter(|event| event["kind"] == "started" && event["step"] == "run")
        .map(|event| humantime::parse_rfc3339(event["time"].as_str().expect("a time")))
        .collect::<Result<_, _>>()
        .expect("times");
    assert_eq!(starts.len(), 10_000);
    let per_step = |from: usize| {
        let took = starts[from + 1999].duration_since(starts[from]).expect("a steady clock");
        took.as_secs_f64() * 1000.0 / 1999.0
    };
    // A quarter is allowed for noise.
    met & ratio_row("a step among the last 2,000", per_step(8000), "the first", per_step(0), 1.25)
}

fn memory(project: &Project) -> bool {
    let declarations = r#"role "author"; type "answer" is="{done: bool}""#;
    let steps = r#"agent "author" text="Go." output="answer" into="answer"
        sh "grep VmHWM /proc/$PPID/status" expect="any" into="peak""#;
    let flow = project.flow("memory", declarations, steps, 1, r#"end "success""#);
    let peak = |print: &str| {
        let agent = project.agent(&format!(r#"{print}; echo '{{"done": true}}' > "$WF_OUTPUT""#));
        let run = json(&mut project.wf(&["run", &flow, "--agent", &agent, "--json"]));
        let line = run["vars"]["peak"]["stdout"].as_str().expect("a line of /proc");
        let kib = line.split_whitespace().nth(1).and_then(|kib| kib.parse::<f64>().ok());
        kib.expect("a size") * 1024.0 / 1e6
    };
    let silent = peak("true");
    let floods =
        [("in lines", format!("yes {}", "x".repeat(99))), ("as one line", "cat /dev/zero".into())];
    floods.iter().fold(true, |met, (shape, source)| {
        let peak = peak(&format!("{source} | head -c 1000000000"));
        let cells = format!("{peak:.1} MB | a silent agent, {silent:.1} MB | | under 50 MB");
        met & row(&format!("peak memory while an agent prints 1 GB {shape}"), &cells, peak < 50.0)
    })
}

fn ratio_row(work: &str, wf: f64, name: &str, baseline: f64, most: f64) -> bool {
    let ratio = wf / baseline;
    let places = if baseline < 10.0 { 2 } else { 0 };
    let times = format!("{wf:.places$} ms | {name}, {baseline:.places$} ms");
    row(work, &format!("{times} | {ratio:.2} times | at most {most}"), ratio <= most)
}

/// In milliseconds. Taking turns spreads any load on the machine over all of the commands.
fn medians<const N: usize>(rounds: usize, mut commands: [(Command, i32); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for ((command, code), times) in commands.iter_mut().zip(&mut times) {
            times.push(time(command, *code));
        }
    }
    times.map(|mut times| {
        times.sort();
        times[rounds / 2].as_secs_f64() * 1000.0
    })
}
