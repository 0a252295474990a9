use std::ops::ControlFlow;
use std::process::Command;
use std::time::Duration;

use nix::unistd::Pid;

use super::{Bench, is_running};
use crate::host::process::watchdog::watch_pipe;
use crate::host::process::{Exit, Job, Supervisor};

/// Starts `sleep` in the background through `launcher`, and waits until its id is in `pid`.
fn leave(launcher: &str) -> String {
    format!("{launcher} sh -c 'echo $$ > pid; exec sleep 600' & until [ -s pid ]; do :; done")
}

#[tokio::test]
async fn a_descendant_that_holds_the_pipes_ends_with_its_job() {
    let detached = cfg!(target_os = "linux").then_some("setsid");
    for launcher in ["", "env -i"].into_iter().chain(detached) {
        let bench = Bench::new();
        let finished = bench.run(bench.job(&format!("{}; echo done", leave(launcher)))).await;
        assert_eq!((finished.exit, finished.stdout.text.as_str()), (Exit::Code(0), "done\n"));
        assert!(!is_running(bench.pid_in("pid").await), "{launcher}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_daemon_with_no_pipes_ends_with_its_job_and_leaves_no_zombie() {
    let bench = Bench::new();
    bench.run(bench.job(&format!("exec >/dev/null 2>&1; {}", leave("setsid")))).await;
    assert!(nix::sys::signal::kill(bench.pid_in("pid").await, None).is_err());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_orphan_with_its_own_session_and_no_environment_is_still_ended() {
    let bench = Bench::new();
    bench.run(bench.job(&leave("env -i setsid"))).await;
    // Other tests' jobs may be running, and then the orphan has no certain owner until now.
    bench.supervisor.stop_all().await;
    assert!(!is_running(bench.pid_in("pid").await));
}

#[tokio::test]
async fn a_job_can_wait_for_its_own_orphan_to_go() {
    let bench = Bench::new();
    let script = "pid=$(sleep 0.1 >/dev/null & echo $!); while kill -0 $pid; do sleep 0.05; done";
    assert_eq!(bench.run(bench.job(script)).await.exit, Exit::Code(0));
}

#[tokio::test]
async fn a_timeout_ends_a_job_that_ignores_term_and_never_stops_printing() {
    let bench = Bench::new();
    let job = bench.job(&format!("trap '' TERM; {}; exec cat /dev/zero", leave("")));
    let finished = bench.run(Job { timeout: Some(Duration::from_secs(1)), ..job }).await;
    assert_eq!(finished.exit, Exit::TimedOut);
    assert!(!is_running(bench.pid_in("pid").await));
}

#[tokio::test]
async fn a_job_that_is_stopped_early_gets_to_clean_up() {
    let bench = Bench::new();
    let job = bench.job("trap 'sleep 0.1 && echo tidy; exit 7' TERM; echo up; while :; do :; done");
    let mut stop = |_: &[u8]| ControlFlow::Break(());
    let finished = bench.supervisor.run_with_tails(job, [64; 2], &mut stop).await.unwrap();
    assert_eq!((finished.exit, finished.stdout.text.as_str()), (Exit::Code(7), "up\ntidy\n"));
}

#[tokio::test]
async fn the_end_of_one_job_spares_the_orphans_of_another() {
    let bench = Bench::new();
    let long = bench.job(&format!("({}); until [ -e over ]; do sleep 0.02; done", leave("")));
    let short = async {
        let orphan = bench.pid_in("pid").await;
        bench.run(bench.job("sleep 600 &")).await;
        let survived = is_running(orphan);
        std::fs::write(bench.dir.path().join("over"), "").unwrap();
        (orphan, survived)
    };
    let (_, (orphan, survived)) = tokio::join!(bench.run(long), short);
    assert!(survived);
    assert!(!is_running(orphan));
}

#[tokio::test]
async fn stop_all_ends_dropped_jobs_but_nothing_else() {
    let bench = Bench::new();
    let mut command = Command::new("sleep");
    let mut unrelated = command.arg("600").spawn().unwrap();
    let pid = abandon(&bench, "exec env -i sh -c 'echo $$ > pid; exec sleep 600'").await;
    bench.supervisor.stop_all().await;
    let was_spared = unrelated.try_wait().unwrap().is_none();
    unrelated.kill().unwrap();
    unrelated.wait().unwrap();
    assert!(was_spared);
    assert!(!is_running(pid));
}

#[tokio::test]
async fn a_resumed_run_first_ends_what_was_left_of_it() {
    let bench = Bench::new();
    let pid = abandon(&bench, &format!("{}; wait", leave(""))).await;
    Supervisor::start(&format!("{}-other", bench.tag), None).unwrap();
    assert!(is_running(pid));
    Supervisor::start(&bench.tag, None).unwrap();
    assert!(!is_running(pid));
}

#[tokio::test]
async fn the_watchdog_ends_the_jobs_of_its_own_wf_and_not_those_of_a_later_one() {
    let mut bench = Bench::new();
    let record = bench.dir.path().join("record");
    let mut recorder = Command::new("sh");
    recorder.args(["-c", r#"cat > "$0"; echo $$ > "$0.done""#]).arg(&record);
    bench.supervisor = Supervisor::start(&bench.tag, Some(recorder)).unwrap();
    let later = Supervisor::start(&bench.tag, None).unwrap();

    let old = abandon(&bench, "exec env -i sh -c 'echo $$ > pid; exec sleep 600'").await;
    bench.supervisor = later;
    bench.pid_in("record.done").await;
    std::fs::remove_file(bench.dir.path().join("pid")).unwrap();
    let new = abandon(&bench, "echo $$ > pid; exec sleep 600").await;

    watch_pipe(&bench.tag, std::fs::read(record).unwrap().as_slice());
    let running = (is_running(old), is_running(new));
    bench.supervisor.stop_all().await;
    assert_eq!(running, (false, true));
}

/// Runs `script` until it has written `pid`, then drops the job.
async fn abandon(bench: &Bench, script: &str) -> Pid {
    tokio::select! {
        finished = bench.run(bench.job(script)) => panic!("the job ended: {finished:?}"),
        pid = bench.pid_in("pid") => pid,
    }
}

#[tokio::test]
async fn a_job_is_ended_once_both_its_streams_are_silent() {
    let bench = Bench::new();
    let talk = "for i in 1 2 3 4 5 6 7 8 9 10; do echo . >&$fd; sleep 0.25; done";
    let job = bench.job(&format!("{}; for fd in 1 2; do {talk}; done; sleep 600", leave("")));
    let finished = bench.run(Job { idle: Some(Duration::from_secs(2)), ..job }).await;
    assert_eq!(finished.exit, Exit::Silent);
    assert_eq!([finished.stdout, finished.stderr].map(|it| it.text.lines().count()), [10, 10]);
    assert!(!is_running(bench.pid_in("pid").await));
}
