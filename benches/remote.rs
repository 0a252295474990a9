//! Times runs on workers, for the table in docs/reference/remote.md. It needs `WF_TEST_TEMPORAL`, and the programs
//! that `cargo build --release --workspace --bins --examples` makes. The case `long` runs only when it is named.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/real_temporal/server.rs"]
mod server;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::time::{Duration, Instant};

use server::Server;
use support::{Case, Project, TRUE, json, measure, row, time};

const AGENT_SECONDS: u64 = 10;
const RUNS_PER_WORKER: usize = 4;
/// The difference between two lengths leaves out what it costs to start and to end.
const LENGTHS: [usize; 2] = [20, 120];
const ROUNDS: usize = 3;
const LONG: usize = 10_000;
const END: &str = r#"end "success""#;

fn main() -> ExitCode {
    let mut cases: Vec<(&str, Case)> = vec![("workers", workers), ("steps", steps)];
    if std::env::args().any(|argument| argument == "long") {
        cases.push(("long", long_run));
    }
    measure(&cases)
}

fn workers(project: &Project) -> bool {
    let mut pool = Pool::new(project);
    let agent = project.agent(&format!("sleep {AGENT_SECONDS}; echo work > work.txt"));
    let role = r#"role "author" { writes "**" }"#;
    let flow = project.flow("sleep", role, r#"agent "author" text="Go.""#, 1, END);
    let [one, four] = [1, 4].map(|workers| {
        pool.grow_to(workers);
        let ids: Vec<_> =
            (0..workers * RUNS_PER_WORKER).map(|it| format!("r{workers}-{it}")).collect();
        let start = Instant::now();
        for id in &ids {
            time(
                &mut pool
                    .wf(&["run", "--remote", &flow, "--agent", &agent, "--id", id, "--detach"]),
                0,
            );
        }
        for id in &ids {
            time(&mut pool.wf(&["log", id, "--follow"]), 0);
        }
        ids.len() as f64 * 60.0 / start.elapsed().as_secs_f64()
    });
    let work = format!("runs of an agent that sleeps {AGENT_SECONDS} s, on four workers");
    let rates = format!("{four:.1} a minute | one worker, {one:.1} a minute");
    row(&work, &format!("{rates} | {:.2} times | at least 3.4", four / one), four / one >= 3.4)
}

fn steps(project: &Project) -> bool {
    let mut pool = Pool::new(project);
    pool.grow_to(1);
    let empty = slope(|count| {
        let mut baseline = project.run(built("examples/empty_activities"), &[&count.to_string()]);
        json(pool.connect(&mut baseline)).as_f64().expect("seconds")
    });
    let cases = [
        ("a step that needs no saving", r#"nonce into="token""#, true),
        ("a command that changes nothing", TRUE, true),
        (
            "a command that changes a file, with saving",
            r#"sh "echo more >> work.txt" expect="any""#,
            false,
        ),
    ];
    cases.into_iter().fold(true, |met, (work, step, has_target)| {
        let step =
            slope(|count| pool.working_seconds(&project.flow("steps", "", step, count, END)));
        let cells =
            format!("{step:.1} ms | an empty activity, {empty:.1} ms | {:.2} times", step / empty);
        if has_target {
            met & row(work, &format!("{cells} | at most 3"), step / empty <= 3.0)
        } else {
            println!("| {work} | {cells} | | |");
            met
        }
    })
}

/// The median milliseconds that one more step adds.
fn slope(seconds: impl Fn(usize) -> f64) -> f64 {
    let mut slopes = [(); ROUNDS].map(|()| {
        let [short, long] = LENGTHS.map(&seconds);
        (long - short) * 1000.0 / (LENGTHS[1] - LENGTHS[0]) as f64
    });
    slopes.sort_by(f64::total_cmp);
    slopes[ROUNDS / 2]
}

fn long_run(project: &Project) -> bool {
    let mut pool = Pool::new(project);
    pool.grow_to(1);
    let seconds = pool.working_seconds(&project.flow("long", "", TRUE, LONG, END));
    let listed = pool.server.workflow(&["list"]);
    let histories = listed.as_array().expect("a list");
    let [events, bytes] = ["historyLength", "historySizeBytes"].map(|key| {
        let numbers = histories.iter().filter_map(|it| it[key].as_str()?.parse::<u32>().ok());
        numbers.max().expect("a history that has ended")
    });
    let megabytes = f64::from(bytes) / 1e6;
    let largest =
        format!("{} histories, up to {events} events and {megabytes:.1} MB", histories.len());
    let cells = format!("{seconds:.0} s | | {largest} | under 51,200 events and 50 MB");
    row(&format!("a run of {LONG} commands"), &cells, events < 51_200 && megabytes < 50.0)
}

/// A path from the folder of `wf`.
fn built(name: &str) -> PathBuf {
    let wf = std::env::var_os("WF_BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_wf").into());
    std::path::absolute(Path::new(&wf).with_file_name(name)).expect("a path")
}

/// A server, and workers with one slot, a home and a clone each.
struct Pool<'a> {
    project: &'a Project,
    workers: Vec<Child>,
    server: Server,
}

impl<'a> Pool<'a> {
    fn new(project: &'a Project) -> Self {
        fs::create_dir(project.root.join(".wf")).expect("a folder for the settings");
        project.write("project/.wf/config.kdl", "remote \"bench\"\n");
        project.git(&["add", "-A"]);
        project.git(&["commit", "-qm", "Name a queue"]);
        let remote = project.root.with_file_name("remote.git").display().to_string();
        project.git(&["clone", "-q", "--bare", ".", &remote]);
        project.git(&["remote", "add", "origin", &remote]);
        Self { project, workers: Vec::new(), server: Server::start(&[]) }
    }

    fn connect<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let path = format!("{}:{}", built(".").display(), std::env::var("PATH").expect("PATH"));
        command.env("PATH", path).env("TEMPORAL_ADDRESS", &self.server.address)
    }

    fn wf(&self, args: &[&str]) -> Command {
        let mut command = self.project.wf(args);
        self.connect(&mut command);
        command
    }

    fn grow_to(&mut self, workers: usize) {
        for number in self.workers.len()..workers {
            let home = self.project.root.with_file_name(format!("worker{number}"));
            let (clone, log) = (home.join("clone"), home.join("log"));
            self.project.git(&["clone", "-q", "../remote.git", &clone.display().to_string()]);
            fs::copy(home.with_file_name(".gitconfig"), home.join(".gitconfig")).expect("a copy");
            let mut worker = self.wf(&["worker", "--slots", "1"]);
            worker.current_dir(clone).env("HOME", home).stderr(File::create(&log).expect("a log"));
            let mut worker = worker.spawn().expect("a worker");
            let said = || fs::read_to_string(&log).expect("a log");
            while !said().contains("serves the task queue") {
                assert!(worker.try_wait().expect("a worker").is_none(), "{}", said());
                std::thread::sleep(Duration::from_millis(50));
            }
            self.workers.push(worker);
        }
    }

    /// From a run's first step to its last event. The command's own time would vary with its polls.
    fn working_seconds(&self, flow: &str) -> f64 {
        json(&mut self.wf(&["run", "--remote", flow, "--json"]));
        let log = json(&mut self.wf(&["log", "--json"]));
        let events = log["events"].as_array().expect("events");
        let [first, last] =
            [events.iter().find(|it| it["kind"] == "started"), events.last()].map(|event| {
                let time = event.and_then(|it| it["time"].as_str()).expect("a time");
                humantime::parse_rfc3339(time).expect("a time")
            });
        last.duration_since(first).expect("a steady clock").as_secs_f64()
    }
}

impl Drop for Pool<'_> {
    fn drop(&mut self) {
        for worker in &mut self.workers {
            let _ = worker.kill().and_then(|()| worker.wait());
        }
    }
}
