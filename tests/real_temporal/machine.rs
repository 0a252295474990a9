//! One computer of a team: a home and a clone, and perhaps a worker.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::harness::Background;
use crate::support::{Output, Sandbox, wait_until};

/// For conditions that start programs, which would otherwise keep the workers from the processor.
pub fn poll_until(what: &str, mut ready: impl FnMut() -> bool) {
    wait_until(what, || {
        let is_ready = ready();
        if !is_ready {
            std::thread::sleep(Duration::from_millis(300));
        }
        is_ready
    });
}

pub struct Machine {
    sandbox: Sandbox,
    worker: Option<Background>,
}

impl Machine {
    pub fn new(sandbox: Sandbox) -> Self {
        Self { sandbox, worker: None }
    }

    /// A command that hangs fails the test, but one that shows a long run may take its time.
    pub fn wf(&self, args: &[&str]) -> Output {
        let mut command = self.spawn(self.wf_command(args));
        while !command.has_ended() {
            let shown = command.stderr();
            wait_until(&format!("wf {args:?} goes on from:\n{shown}"), || {
                command.has_ended() || command.stderr() != shown
            });
        }
        command.finish()
    }

    /// Starts the team's workflow on the workers, and shows it until it stops.
    pub fn run(&self, id: &str, more: &[&str]) -> Output {
        let flow = self.outside.join("flow.kdl");
        let run = ["run", "--remote", flow.to_str().unwrap(), "--id", id, "--json"];
        self.wf(&[&run, more].concat())
    }

    #[track_caller]
    pub fn start(&self, id: &str) -> Output {
        self.run(id, &["--detach"]).expect(0)
    }

    pub fn follow(&self, id: &str) -> Output {
        self.wf(&["log", id, "--follow"])
    }

    #[track_caller]
    pub fn status(&self, id: &str) -> Value {
        self.wf(&["status", id, "--json"]).expect(0).json()
    }

    pub fn events(&self, id: &str) -> Vec<Value> {
        self.wf(&["log", id, "--json"]).expect(0).json()["events"].as_array().unwrap().clone()
    }

    /// Returns once the worker is connected.
    pub fn serve(&mut self, slots: usize) {
        let command = self.wf_command(&["worker", "--slots", &slots.to_string()]);
        self.serve_with(self.spawn(command));
    }

    pub fn serve_with(&mut self, worker: Background) {
        let worker = self.worker.insert(worker);
        wait_until("the worker is connected", || {
            assert!(!worker.has_ended(), "the worker ended");
            worker.stderr().contains("serves the task queue")
        });
    }

    pub fn worker_log(&self) -> String {
        self.worker.as_ref().unwrap().stderr()
    }

    /// Kills the worker alone. The processes of its runs have to end by themselves.
    pub fn kill(&mut self) {
        self.worker.take().unwrap().stop(Signal::SIGKILL);
        self.wait_until_idle();
    }

    pub fn lose_disk(mut self) {
        self.kill();
        for folder in [self.home(), self.repo.clone()] {
            fs::remove_dir_all(folder).unwrap();
        }
    }

    /// Until no process works in the folders of its runs.
    pub fn wait_until_idle(&self) {
        poll_until("the processes of the worker's runs have ended", || !self.is_busy());
    }

    pub fn is_busy(&self) -> bool {
        let home = self.home();
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes
            .flat_map(|it| fs::read_link(it.path().join("cwd")))
            .any(|it| it.starts_with(&home))
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let log = self.worker.take().map(|worker| worker.stderr());
        if std::thread::panicking() {
            let name = self.env["MACHINE"].clone();
            eprintln!(
                "--- {name} is kept in {}\n{}",
                self.keep().display(),
                log.unwrap_or_default()
            );
        } else {
            self.wait_until_idle();
        }
    }
}

impl Deref for Machine {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Machine {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
