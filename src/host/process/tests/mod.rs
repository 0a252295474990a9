//! Real processes under a real supervisor.

mod descendants;
mod streams;

use std::fs;
use std::time::Duration;

use nix::unistd::Pid;
use tempfile::TempDir;

use super::{Finished, Job, Supervisor, table};

struct Bench {
    tag: String,
    dir: TempDir,
    supervisor: Supervisor,
}

impl Bench {
    fn new() -> Self {
        let tag = uuid::Uuid::new_v4().to_string();
        let supervisor = Supervisor::start(&tag, None).unwrap();
        Bench { tag, dir: tempfile::tempdir().unwrap(), supervisor }
    }

    fn job(&self, script: &str) -> Job {
        Job {
            program: "sh".into(),
            args: vec!["-c".into(), script.into()],
            dir: self.dir.path().to_owned(),
            timeout: Some(Duration::from_secs(120)),
            keep: 1 << 20,
            ..Job::default()
        }
    }

    async fn run(&self, job: Job) -> Finished {
        self.supervisor.run(job, &mut |_| {}).await.unwrap()
    }

    /// Waits for a script to write a process id to `file`.
    async fn pid_in(&self, file: &str) -> Pid {
        for _ in 0..6000 {
            let text = fs::read_to_string(self.dir.path().join(file)).unwrap_or_default();
            if let Ok(pid) = text.trim().parse() {
                return Pid::from_raw(pid);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("no process id came in {file}");
    }
}

fn is_running(pid: Pid) -> bool {
    table::all().iter().any(|process| process.pid == pid && !process.is_zombie)
}
