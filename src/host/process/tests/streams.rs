use std::fs;

use super::Bench;
use crate::host::process::launcher::Launcher;
use crate::host::process::mark::Mark;
use crate::host::process::{Captured, Exit, Job, log};

#[tokio::test]
async fn the_exit_both_streams_and_each_line_are_reported() {
    let bench = Bench::new();
    let mut job = bench.job(r#"printf '%s\r\n\nb\377\0' "$V"; echo oops >&2; exit 3"#);
    job.env.push(("V".into(), "$(a)".into()));
    let mut lines = Vec::new();
    let finished = bench.supervisor.run(job, &mut |line| lines.push(line.to_vec())).await.unwrap();
    assert_eq!(finished.exit, Exit::Code(3));
    assert_eq!(finished.stdout.text, "$(a)\r\n\nb\u{fffd}\0");
    assert_eq!(finished.stderr.text, "oops\n");
    assert_eq!(lines, [&b"$(a)"[..], b"", b"b\xff\0"]);
    assert_eq!(bench.run(bench.job("kill -9 $$")).await.exit, Exit::Signal(9));
}

#[tokio::test]
async fn megabytes_pass_whole_through_a_child_that_writes_before_it_reads() {
    let bench = Bench::new();
    let input = "é".repeat(3 << 20);
    let job = bench.job("head -c 500000 /dev/zero >&2; cat");
    let finished = bench.run(Job { stdin: Some(input.clone().into()), keep: 8 << 20, ..job }).await;
    assert!(finished.stdout == Captured { text: input, cut: false });
    assert_eq!(finished.stderr.text.len(), 500_000);
}

#[tokio::test]
async fn a_child_may_exit_without_reading_and_otherwise_reads_from_dev_null() {
    let bench = Bench::new();
    let deaf = Job { stdin: Some(vec![b'x'; 4 << 20]), ..bench.job("exit 0") };
    assert_eq!(bench.run(deaf).await.exit, Exit::Code(0));
    assert_eq!(bench.run(bench.job("test -c /dev/stdin && cat")).await.exit, Exit::Code(0));
}

#[tokio::test]
async fn a_flood_with_no_newline_is_cut_in_memory_in_lines_and_in_the_log() {
    let bench = Bench::new();
    let path = bench.dir.path().join("logs/flood.log");
    let job = bench.job("head -c 80000000 /dev/zero; printf 一二三");
    let job = Job { keep: 8, log: Some(path.clone()), ..job };
    let mut lengths = Vec::new();
    let finished = bench.supervisor.run(job, &mut |line| lengths.push(line.len())).await.unwrap();
    assert_eq!(finished.stdout, Captured { text: "二三".into(), cut: true });
    assert_eq!(lengths, [64 << 10]);
    let logged = fs::read(path).unwrap();
    assert_eq!(&logged[log::LIMIT..], b"\n[wf: the log stops here, at its limit of 64 MiB]\n");
}

#[tokio::test]
async fn a_silent_job_leaves_no_log() {
    let bench = Bench::new();
    let path = bench.dir.path().join("log");
    bench.run(Job { log: Some(path.clone()), ..bench.job("true") }).await;
    assert!(!path.exists());
}

#[tokio::test]
async fn a_job_that_cannot_start_names_the_cause() {
    let bench = Bench::new();
    fs::write(bench.dir.path().join("plain"), "").unwrap();
    let program = |name: &str| Job { program: name.into(), ..bench.job("") };
    let cases = [
        (program("no-such-program-here"), "was not found; install it"),
        (program("./plain"), "is not executable"),
        (Job { dir: bench.dir.path().join("gone"), ..bench.job("") }, "folder does not exist"),
        (bench.job("a\0b"), "NUL"),
        (bench.job(&"x".repeat(4 << 20)), "past the system's limit"),
    ];
    for (job, expected) in cases {
        let message = bench.supervisor.run(job, &mut |_| {}).await.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn what_describes_the_caller_of_wf_is_withheld_unless_the_job_sets_it() {
    let job = Job { env: vec![("WF_RUN".into(), "inner".into())], ..Bench::new().job("") };
    let command = Launcher::Direct.command(&job, &Mark::of_run("r")).unwrap();
    let value = |name: &str| command.get_envs().find(|(key, _)| *key == name).unwrap().1;
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "WF_ITEM", "CLAUDECODE"] {
        assert_eq!(value(name), None);
    }
    assert_eq!(value("WF_RUN").unwrap(), "inner");
}

#[test]
fn without_setsid_a_child_ignores_the_signals_that_a_terminal_stops_it_with() {
    let bench = Bench::new();
    let job = bench.job("kill -TTIN $$; kill -TTOU $$; echo going");
    let output =
        Launcher::IgnoreStopSignals.command(&job, &Mark::of_run(&bench.tag)).unwrap().output();
    assert_eq!(output.unwrap().stdout, b"going\n");
}
