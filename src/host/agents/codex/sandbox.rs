//! What Codex's own sandbox is told to do.
//!
//! It needs bubblewrap, which cannot start under Landlock, and it refuses caches and loopback, which
//! tests need. So it serves only where `wf` does not confine the call.

use std::time::Duration;

use super::CODEX;
use crate::host::agents::{Call, Ending, Request};
use crate::host::process::{Exit, Job, SHORT_TAIL};

/// The user's `flags`, with those for the sandbox. `--sandbox` outranks every setting.
pub(super) fn add_flags(flags: &[String], request: &Request) -> Vec<String> {
    let flags = flags.iter().cloned();
    if request.is_confined() {
        flags.chain(["--sandbox=danger-full-access".into()]).collect()
    } else if request.read_only {
        flags.chain(["--sandbox=read-only".into()]).collect()
    } else {
        ["-c".into(), r#"sandbox_mode="workspace-write""#.into()].into_iter().chain(flags).collect()
    }
}

/// Where its sandbox cannot start, every command fails and Codex answers all the same.
pub(super) async fn check(job: &Job, flags: &[String], call: &Call<'_>) -> Result<(), Ending> {
    let turns_off = |flag: &String| flag.contains("danger") || flag == "--yolo";
    if call.request.is_confined() || !call.request.read_only && flags.iter().any(turns_off) {
        return Ok(());
    }
    let trial = Job {
        program: job.program.clone(),
        args: ["sandbox", "-c", r#"sandbox_mode="read-only""#, "--", "true"].map(Into::into).into(),
        dir: job.dir.clone(),
        env: job.env.clone(),
        sandbox: job.sandbox.clone(),
        timeout: Some(Duration::from_secs(60)),
        keep: SHORT_TAIL,
        ..Job::default()
    };
    let finished = call.supervisor.run(trial, &mut |_| {}).await?;
    if finished.exit == Exit::Code(0) {
        return Ok(());
    }
    let remedy = "let wf confine the step, which needs no sandbox of Codex's, \
        or allow unprivileged user namespaces on this machine";
    Err(CODEX.unusable("sandbox cannot start", &finished.stderr.text, remedy))
}
