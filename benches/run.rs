//! Times runs beside their baselines, and prints the rows of the table in docs/internals/performance.md.

mod support;

use std::fs;
use std::process::{Command, ExitCode};
use std::time::{Duration, SystemTime};

use support::{Project, TRUE, WAITING, json, measure, row, time};

fn main() -> ExitCode {
    measure(&[
        ("steps", steps),
        ("scope", scope),
        ("workspace", workspace),
        ("confinement", confinement),
        ("long", long_run),
        ("each", each),
        ("memory", memory),
        ("workers", workers),
        ("watch", watch),
    ])
}

fn steps(project: &Project) -> bool {
    let flow = project.flow("steps", "", TRUE, 300, r#"end "success""#);
    // `true` alone would be the shell's own command, and start no process.
    let script = "program=$(type -P true); for _ in {1..300}; do $program; done";
    let [wf, bash] =
        medians(15, [(project.wf(&["run", &flow]), 0), (project.run("bash", &["-c", script]), 0)]);
    ratio_row("300 steps that run `true`", wf, "a bash loop", bash, 2.0)
}

fn commit_many_files(project: &Project) {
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
}

/// An ignored folder of so many files of 100 kB.
fn install_packages(project: &Project, files: usize) {
    fs::write(project.root.join(".git/info/exclude"), "node_modules\n").expect("a rule");
    for number in 0..files {
        let folder = project.root.join(format!("node_modules/package{}", number / 20));
        fs::create_dir_all(&folder).expect("a folder in the project");
        fs::write(folder.join(format!("file{number}.js")), [b';'; 100_000]).expect("a file");
    }
}

fn scope(project: &Project) -> bool {
    commit_many_files(project);
    let agent = project.agent("echo more >> part0/module0/file0.txt");
    let (role, step) = (r#"role "author" { writes "part0/**" }"#, r#"agent "author" text="Go.""#);
    let flow = project.flow("scope", role, step, 6, r#"end "success""#);
    let (mut steps, mut statuses) = (Vec::new(), Vec::new());
    for id in (0..7).map(|round| format!("scope{round}")) {
        time(&mut project.wf(&["run", &flow, "--agent", &agent, "--id", &id]), 0);
        // The time of a whole run would hold that of its workspace, which varies by more than a step.
        let starts = starts_of(project, &id, "agent/author");
        steps.push(starts[5].duration_since(starts[1]).expect("a steady clock") / 4);
        statuses.push(time(&mut project.run("git", &["status"]), 0));
    }
    let [step, status] = [steps, statuses].map(median);
    ratio_row("an agent step in 50,000 files", step, "`git status`", status, 3.0)
}

/// When each try of a step began, by the run's log.
fn starts_of(project: &Project, id: &str, step: &str) -> Vec<SystemTime> {
    let log = json(&mut project.wf(&["log", id, "--json"]));
    let events = log["events"].as_array().expect("events").iter();
    let starts = events.filter(|event| event["kind"] == "started" && event["step"] == step);
    let times = starts.map(|event| event["time"].as_str().expect("a time"));
    times.map(|time| humantime::parse_rfc3339(time).expect("a time")).collect()
}

fn workspace(project: &Project) -> bool {
    commit_many_files(project);
    install_packages(project, 20_000);
    let declarations = r#"role "author"; state "end" { agent "author" text="Go."; on "done" goto="over" }
        state "over" { end "success" }"#;
    let ask = r#"ask "Go on?" { choice "yes"; choice "no" }; on "yes" "no" goto="end""#;
    let flow = project.flow("workspace", declarations, TRUE, 1, ask);
    let mut times = [const { Vec::new() }; 3];
    // Nothing is removed between rounds, since ext4 is slow to use an inode again.
    for (round, case) in [0, 1, 2, 1, 2, 0, 2, 0, 1].repeat(2).into_iter().enumerate() {
        let (packages, aside) = (project.root.join("node_modules"), project.root.join("../aside"));
        let mut command = match case {
            // This returns when the workspace is ready for the first step.
            0 | 1 => project.wf(&["run", &flow, "--agent", "cmd:true", "--detach"]),
            _ => project.run("git", &["worktree", "add", "-q", &format!("../tree{round}")]),
        };
        if case != 0 {
            fs::rename(&packages, &aside).expect("a folder that can be moved");
        }
        time(&mut project.run("sync", &[]), 0);
        times[case].push(time(&mut command, 0));
        time(&mut project.wf(&["log", "--follow"]), WAITING);
        if case != 0 {
            fs::rename(&aside, &packages).expect("a folder that can be moved");
        }
    }
    let [with, without, git] = times.map(median);
    // A tenth is allowed for noise.
    ratio_row("a workspace of 50,000 files", without, "`git worktree add`", git, 1.5)
        & ratio_row("the same with 2 GB of ignored files", with, "without them", without, 1.1)
}

fn confinement(project: &Project) -> bool {
    install_packages(project, 1000);
    let agent = r#"agent "author" text="Go."; on "done" goto="end""#;
    let declarations = r#"role "author"; state "end" { end "success" }"#;
    let confined = project.flow("confined", declarations, TRUE, 300, agent);
    let free = project.flow("free", "", TRUE, 300, r#"end "success""#);
    let runs =
        [project.wf(&["run", &confined, "--agent", "cmd:true"]), project.wf(&["run", &free])];
    let [confined, free] = medians(7, runs.map(|run| (run, 0))).map(|total| total / 300.0);
    let added = confined - free;
    let cells = format!("{confined:.1} ms | in place, {free:.1} ms | {added:.1} ms more");
    row("a confined step that runs `true`", &format!("{cells} | at most 10 ms more"), added <= 10.0)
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
    let starts = starts_of(project, "long", "run");
    assert_eq!(starts.len(), 10_000);
    let per_step = |from: usize| {
        let took = starts[from + 1999].duration_since(starts[from]).expect("a steady clock");
        took.as_secs_f64() * 1000.0 / 1999.0
    };
    // A quarter is allowed for noise.
    met & ratio_row("a step among the last 2,000", per_step(8000), "the first", per_step(0), 1.25)
}

fn each(project: &Project) -> bool {
    let run = |count: usize| {
        let items: Vec<String> = (0..count).map(|number| format!("src/file{number}.rs")).collect();
        let file = project.write(&format!("{count}.json"), &serde_json::json!(items).to_string());
        let steps = format!(
            r#"run "cat" "{file}" expect="any" output="files" into="files"
            each "file" in="files" {{ {TRUE} }}"#
        );
        let declarations = r#"type "files" is="list<string>""#;
        let flow =
            project.flow(&format!("each{count}"), declarations, &steps, 1, r#"end "success""#);
        (project.wf(&["run", &flow]), 0)
    };
    let [many, few] = medians(5, [run(5000), run(500)]);
    ratio_row("`each` over 5,000 items", many, "500 items", few, 13.0)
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

fn workers(project: &Project) -> bool {
    let change = project.root.join("docs/changes/sample");
    fs::create_dir_all(change.join("issues")).expect("a folder in the project");
    let issues = (1..=8).map(|number| format!("issues/{number}.md"));
    for file in issues.chain(["PRD.md".into(), "PLAN.md".into()]) {
        fs::write(change.join(file), "Words.\n").expect("a file");
    }
    project.git(&["add", "-A"]);
    project.git(&["commit", "-qm", "Plan a change"]);
    let agent = project.agent(include_str!("sleeper.sh"));
    let [four, one] = [4, 1].map(|workers| {
        let workers = format!("workers={workers}");
        let took = time(&mut project.wf(&["run", "afk", "--agent", &agent, "--set", &workers]), 0);
        project.git(&["reset", "-q", "--hard", "HEAD~8"]);
        project.git(&["clean", "-qfdx"]);
        took.as_secs_f64() * 1000.0
    });
    ratio_row("eight issues of AFK with `workers=4`", four, "`workers=1`", one, 0.35)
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
    times.map(median)
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn watch(project: &Project) -> bool {
    let flow = project.flow("quick", "", TRUE, 1, r#"end "success""#);
    let issues = project.root.join(".git/wf/issues");
    fs::create_dir_all(&issues).expect("a folder for the issues");
    let rules = format!(r#"label "quick" workflow="{flow}"; label "wf" workflow="ticket""#);
    let settings = format!(
        r#"agent "cmd:true"; tracker "local"; watch {{ {rules}; poll "50ms"; max-runs 20 }}"#
    );
    project.write("project/.git/wf/config.kdl", &settings);
    let (_, few) = idle(project);

    let issue = r#"{"title": "Go", "open": true, "labels": [{"name": "quick", "event": "1", "trusted": true}]}"#;
    for id in 1..=1000 {
        fs::write(issues.join(format!("{id}.json")), issue).expect("an issue");
    }
    time(&mut project.wf(&["watch", "--until-idle"]), 0);
    assert_eq!(project.root.join(".git/wf/runs").read_dir().expect("the runs").count(), 1000);
    // The local tracker would look at each file, which is a server's work with any other.
    fs::remove_dir_all(&issues).expect("issues that can be removed");
    let (megabytes, many) = idle(project);

    let cells = format!("{megabytes:.1} MB | | | under 30 MB");
    row("memory of an idle `wf watch`", &cells, megabytes < 30.0)
        & ratio_row("processor time of 200 polls after 1,000 runs", many, "after none", few, 1.25)
}

/// The resident megabytes of an idle service, and its milliseconds of processor time in ten seconds.
fn idle(project: &Project) -> (f64, f64) {
    let mut service = project.wf(&["watch"]).spawn().expect("wf");
    let number = |file: &str, after: &str| -> u64 {
        let text = fs::read_to_string(format!("/proc/{}/{file}", service.id())).expect("/proc");
        let word = text.split_once(after).and_then(|(_, rest)| rest.split_whitespace().next());
        word.and_then(|it| it.parse().ok()).expect("a number")
    };
    let [before, after] = [2, 10].map(|seconds| {
        std::thread::sleep(Duration::from_secs(seconds));
        Duration::from_nanos(number("schedstat", ""))
    });
    let megabytes = number("status", "VmRSS:") as f64 * 1024.0 / 1e6;
    service.kill().and_then(|()| service.wait()).expect("a service that ends");
    (megabytes, (after - before).as_secs_f64() * 1000.0)
}
