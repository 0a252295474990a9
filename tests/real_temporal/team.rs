//! A repository with a bare remote and a task queue of its own, and the clone of its author.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::machine::Machine;
use super::server::Server;
use crate::support::{Sandbox, path_with_wf, wait_until};

/// For tests in which no run may move, however busy the machine is.
pub const PATIENT: &str = "60s";
/// For tests that wait for a run to move.
pub const HASTY: &str = "3s";

/// An agent, a question, and another agent.
pub const ASKS: &str = r#"
    role "author" { writes "**" }
    state "a" { agent "author" text="One."; on "done" goto="b" }
    state "b" { ask "Go on?" { choice "yes"; choice "no" }; on "yes" goto="c"; on "no" goto="no" }
    state "c" { agent "author" text="Two."; on "done" goto="ok" }
"#;

/// An agent, whose changes are committed.
pub const COMMITS: &str = r#"
    role "author" { writes "**" }
    state "a" {
        agent "author" text="Go."
        git "commit" message="Work"
        on "done" goto="ok"
        on "fail" goto="no"
    }
"#;

pub static SHARED: LazyLock<Server> = LazyLock::new(|| Server::start(&[]));

/// All of its machines have one outside folder, in which steps note what they do.
pub struct Team<'a> {
    pub author: Machine,
    pub server: &'a Server,
    pub queue: String,
    pub remote: PathBuf,
}

impl<'a> Team<'a> {
    pub fn new(workflow: &str) -> Self {
        Self::on(&SHARED, PATIENT, workflow)
    }

    pub fn on(server: &'a Server, timeout: &str, workflow: &str) -> Self {
        static TEAMS: AtomicUsize = AtomicUsize::new(0);
        let queue = format!("team-{}", TEAMS.fetch_add(1, Ordering::Relaxed));
        let author = Machine::new(connected(Sandbox::with(workflow), "author", server));
        // The steps here wait for seconds, and each look starts a process.
        author.write_outside("lib", author.read_outside("lib").replace("sleep 0.02", "sleep 0.2"));
        let remote = author.repo.with_file_name("remote.git");
        let agent = author.outside.join("agent.sh");
        let settings = format!(
            "remote \"{queue}\" timeout=\"{timeout}\"\nagent \"cmd:sh {}\"\n",
            agent.display()
        );
        author.write(".wf/config.kdl", settings);
        author.git(&["init", "-q", "--bare", "-b", "main", remote.to_str().unwrap()]);
        author.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
        let team = Self { author, server, queue, remote };
        team.publish();
        team
    }

    /// Commits and pushes the author's files.
    pub fn publish(&self) {
        self.commit("Prepare");
        self.git(&["push", "-qu", "origin", "main"]);
    }

    /// Adds a line to a file of the repository, for everyone.
    pub fn add_line(&self, path: &str, line: &str) {
        let before = if self.exists(path) { self.read(path) } else { String::new() };
        self.write(path, format!("{before}{line}\n"));
        self.publish();
    }

    pub fn machine(&self, name: &str) -> Machine {
        Machine::new(self.clone_as(name))
    }

    /// A new home and clone. Its processes have the name in `$MACHINE`.
    pub fn clone_as(&self, name: &str) -> Sandbox {
        let mut sandbox = Sandbox::without_repository();
        let own = std::mem::replace(&mut sandbox.outside, self.outside.clone());
        sandbox.env.insert("TMPDIR", own.display().to_string());
        sandbox.git(&["clone", "-q", self.remote.to_str().unwrap(), "."]);
        connected(sandbox, name, self.server)
    }

    pub fn worker(&self, name: &str, slots: usize) -> Machine {
        let mut machine = self.machine(name);
        machine.serve(slots);
        machine
    }

    pub fn on_remote(&self, args: &[&str]) -> String {
        self.git(&[&["-C", self.remote.to_str().unwrap()], args].concat())
    }

    pub fn remote_refs(&self) -> String {
        self.on_remote(&["for-each-ref", "--format=%(refname) %(objectname)"])
    }

    /// The contents of every object there, reachable or not, and of those in the packs among them.
    pub fn everything_on_remote(&self) -> String {
        self.sh(r#"copy=$(mktemp -d); cp -R ../remote.git/. "$copy"; cd "$copy"
            for blob in $(git rev-list --all --objects | sed -n 's/ .*\.pack$//p'); do
                git cat-file blob "$blob" | git unpack-objects -q
            done
            git cat-file --batch-all-objects --batch"#)
    }

    pub fn wait_for_note(&self, line: &str) {
        wait_until(&format!("a step notes {line:?}"), || {
            self.read_outside("trace").lines().any(|it| it == line)
        });
    }
}

fn connected(mut sandbox: Sandbox, name: &str, server: &Server) -> Sandbox {
    sandbox.env.extend([
        ("MACHINE", name.to_owned()),
        ("PATH", path_with_wf()),
        ("TEMPORAL_ADDRESS", server.address.clone()),
    ]);
    sandbox
}

impl Deref for Team<'_> {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        &self.author
    }
}
