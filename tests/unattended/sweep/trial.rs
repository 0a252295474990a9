//! One run of a demo that can be killed at a commit, and what it leaves.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;

use regex::Regex;
use rusqlite::Connection;
use serde_json::Value;

use crate::support::{Sandbox, wait_until};

/// The choices that take the demos to their ends.
const YES: [&str; 2] = ["approve", "accept"];

/// Times, UUIDs, hashes, the ids of questions, and the agents' names that Legion draws from the run's id.
const VARYING: [&str; 5] = [
    r"\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?",
    "[0-9a-f]{8}-[0-9a-f-]{27}",
    "[0-9a-f]{6,}",
    "/q[0-9]+",
    "-[a-z]+-(badger|crane|dingo|egret|ferret|gecko|heron|ibis|lynx|marten|newt|otter|wren)",
];

pub struct Trial {
    demo: &'static str,
    sandbox: Sandbox,
}

impl Trial {
    pub fn new(demo: &'static str) -> Self {
        Self { demo, sandbox: Sandbox::without_repository() }
    }

    /// Starts, resumes and answers the run until it stops, and gives its summary. There is none if
    /// it is killed at `point` first. No run reaches point 0.
    pub fn go(&self, point: i64) -> Option<Value> {
        if self.store().is_none() {
            // After a kill that came before the run existed, a person would start again.
            fs::remove_dir_all(&self.sandbox.repo).unwrap();
            fs::create_dir(&self.sandbox.repo).unwrap();
        }
        let mut summary = match self.store() {
            None => self.wf(&["demo", self.demo, "--dir", "."], point)?,
            Some(_) => self.wf(&["resume"], point)?,
        };
        loop {
            let choices = summary["question"]["choices"].as_array().cloned().unwrap_or_default();
            let offered = |yes: &&str| choices.iter().any(|choice| choice["name"] == *yes);
            let Some(yes) = YES.into_iter().find(offered) else { return Some(summary) };
            summary = self.wf(&["answer", summary["id"].as_str().unwrap(), yes], point)?;
        }
    }

    fn wf(&self, args: &[&str], point: i64) -> Option<Value> {
        let program = std::env::var_os("WF_SWEEP_BINARY");
        let mut command =
            self.sandbox.command(program.unwrap_or(OsString::from(env!("CARGO_BIN_EXE_wf"))));
        command.arg("--json").args(args).env("WF_CRASH_AT", point.to_string());
        let [out, err] =
            ["out", "err"].map(|name| File::create(self.sandbox.outside.join(name)).unwrap());
        let status = command.stdout(out).stderr(err).status().unwrap();
        wait_until("no process is left", || !self.has_processes());
        (status.signal() != Some(9)).then(|| {
            serde_json::from_str(&self.sandbox.read_outside("out"))
                .unwrap_or_else(|_| Value::from(self.sandbox.read_outside("err")))
        })
    }

    /// Every process of the trial inherits `$OUTSIDE`.
    fn has_processes(&self) -> bool {
        let mark = format!("OUTSIDE={}\0", self.sandbox.outside.display());
        let processes = fs::read_dir("/proc").unwrap().flatten();
        let mut environments = processes.flat_map(|entry| fs::read(entry.path().join("environ")));
        environments.any(|bytes| String::from_utf8_lossy(&bytes).contains(&mark))
    }

    fn store(&self) -> Option<Connection> {
        let run =
            fs::read_dir(self.sandbox.repo.join(".git/wf/runs")).ok()?.next()?.unwrap().path();
        run.join("started").exists().then(|| Connection::open(run.join("run.db")).unwrap())
    }

    fn column(&self, sql: &str) -> Vec<String> {
        let Some(store) = self.store() else { return Vec::new() };
        let mut query = store.prepare(sql).unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    pub fn commits(&self) -> i64 {
        self.column("SELECT value FROM run WHERE key = 'commits'")[0].parse().unwrap()
    }

    /// Whether all that was at work is simply repeated by a resume.
    pub fn only_repeats(&self) -> bool {
        let steps = self.column("SELECT step FROM tasks WHERE ended IS NULL");
        // The last two store the run's move by themselves, so repeating them shifts the count.
        let others = ["run", "sh", "ask", "git/worktree", "git/cleanup"];
        let is_own =
            |step: &String| !step.starts_with("agent/") && !others.contains(&step.as_str());
        !steps.is_empty() && steps.iter().all(is_own)
    }

    /// Whether the workflow has taken a route of its own for an interrupted step.
    pub fn routed_an_interruption(&self) -> bool {
        let sql = "SELECT event FROM events WHERE event ->> 'kind' = 'route' \
                   AND event ->> 'outcome' = 'interrupted'";
        !self.column(sql).is_empty()
    }

    /// The steps that ran to their ends, sorted.
    pub fn finished_steps(&self) -> Vec<String> {
        self.column(
            "SELECT step || ' in ' || state FROM tasks WHERE ended IS NOT NULL \
             AND reply NOT LIKE '%wf was stopped during this step%' ORDER BY 1",
        )
    }

    /// Whether the checkout is as the demo made it, apart from the files that a person is meant to read.
    pub fn is_untouched(&self) -> bool {
        let status = self.sandbox.git(&["status", "--porcelain", "--ignored"]);
        let is_expected =
            |line: &str| ["?? .handoff/", "!! .handoff/", "!! .worktrees/"].contains(&line);
        status.lines().all(is_expected) && self.sandbox.git(&["rev-list", "--count", "HEAD"]) == "1"
    }

    /// Whether the run has come to where it changes the checkout.
    pub fn may_have_delivered(&self) -> bool {
        let sql = "SELECT key FROM run WHERE key = 'machine' AND value LIKE '%\"phase\":{\"ended\"%' \
                   UNION SELECT step FROM tasks WHERE step = 'git/fast-forward'";
        !self.column(sql).is_empty()
    }

    pub fn workspaces(&self) -> usize {
        self.sandbox.workspaces()
    }

    /// The files and what git says of them, with ids and times blanked.
    pub fn files(&self) -> BTreeMap<String, String> {
        let root = &self.sandbox.repo;
        let varying = Regex::new(&VARYING.join("|")).unwrap();
        let blank = |text: &str| {
            varying.replace_all(&text.replace(root.to_str().unwrap(), ""), "#").into_owned()
        };
        let mut files = BTreeMap::new();
        let walk = walkdir::WalkDir::new(root).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != ".git").map(Result::unwrap) {
            if entry.file_type().is_file() {
                let text = fs::read_to_string(entry.path()).unwrap();
                files.insert(blank(entry.path().to_str().unwrap()), blank(&text));
            }
        }
        for query in ["log --branches --remotes --format=%s", "status --porcelain", "worktree list"]
        {
            let words: Vec<&str> = query.split(' ').collect();
            files.insert(format!("git {query}"), blank(&self.sandbox.git(&words)));
        }
        files
    }
}
