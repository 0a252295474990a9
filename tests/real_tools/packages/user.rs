//! Someone with a new home, and with neither Rust nor `wf` on their PATH.

use std::ffi::OsStr;
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::documented;
use crate::real_tools::installed;
use crate::support::{Output, Sandbox, assert_has};

const WORKFLOW: &str = r#"workflow w format=1 start=work
role r { writes result }
state work { agent r text=Go; git commit message=Work; on done goto=yes; on fail goto=no }
state yes { end success }
state no { end failure message="{{last.message}}" }
"#;

/// Tries to leave its workspace, and reaches its run through the `wf` that started it.
const AGENT: &str = r#"echo x > "$HOME/escaped"
"$WF_BIN" status && echo done > result"#;

pub struct User {
    sandbox: Sandbox,
    path: String,
}

impl User {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        // Links, since a folder such as /usr/bin may hold Rust beside all that is needed.
        let programs = sandbox.home().with_file_name("programs");
        fs::create_dir(&programs).unwrap();
        let folders = env::var_os("PATH").unwrap();
        for folder in env::split_paths(&folders).filter_map(|it| it.read_dir().ok()) {
            for file in folder.map(Result::unwrap) {
                let name = file.file_name().to_string_lossy().into_owned();
                let link = programs.join(&name);
                let is_left_out =
                    name == "wf" || name.starts_with("cargo") || name.starts_with("rust");
                if !is_left_out && !link.is_symlink() {
                    symlink(file.path(), link).unwrap();
                }
            }
        }
        let path = format!("{}/.local/bin:{}", sandbox.home().display(), programs.display());
        Self { sandbox, path }
    }

    pub fn put_on_path(&mut self, folder: &Path) {
        self.path = format!("{}:{}", folder.display(), self.path);
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command.env("PATH", &self.path);
        command
    }

    /// Finds pipx and pre-commit too. pip has no registry, so it can fetch no `wf` by name.
    pub fn with_python_tools(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command(program);
        command.env("PATH", format!("{}:{}", installed("python/bin").display(), self.path));
        command.env("PYTHONPATH", installed("python")).env("PIPX_DEFAULT_BACKEND", "pip");
        command.env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", installed("wheels"));
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Output {
        Output::of(self.command(program).args(args))
    }

    /// The installed one, and not the one that Cargo built for the tests.
    pub fn wf(&self, args: &[&str]) -> Output {
        self.run("wf", args)
    }

    pub fn has_wf(&self) -> bool {
        self.run("sh", &["-c", "command -v wf"]).code == 0
    }

    pub fn finishes_demo(&self, name: &str, answers: &[&str]) {
        let dir = tempfile::tempdir_in(self.home()).unwrap();
        let dir = dir.path().to_str().unwrap();
        let mut stop = self.wf(&["demo", name, "--dir", dir, "--json"]);
        for answer in answers {
            let run = stop.expect(3).json();
            stop = self.wf(&["-C", dir, "answer", run["id"].as_str().unwrap(), answer, "--json"]);
        }
        assert_eq!(stop.expect(0).json()["status"], "success");
    }

    /// For each of these, `wf` must find its own executable and start it again.
    pub fn finishes_a_detached_and_confined_run(&self) {
        let flow = self.write_outside("flow.kdl", WORKFLOW);
        let agent = format!("cmd:{}", self.write_script("../outside/agent", AGENT));
        self.write_script(".git/hooks/pre-commit", "echo ran > \"$OUTSIDE/hook\"");
        for namespaces in ["on", "off"] {
            let mut run = self.command("wf");
            run.args(["run", &flow, "--agent", &agent, "--detach"])
                .env("WF_NAMESPACES", namespaces);
            let id = Output::of(&mut run).expect(0).stdout;
            let log = self.wf(&["log", id.trim(), "--follow"]);
            assert_eq!(
                self.wf(&["status", id.trim(), "--json"]).json()["status"],
                "success",
                "{log:?}"
            );
            assert_eq!(self.git(&["show", "HEAD:result"]), "done");
            assert!(!self.home().join("escaped").exists());
            fs::remove_file(self.outside.join("hook")).expect("the hook has run");
            self.git(&["reset", "-q", "--hard", "HEAD~"]);
        }
    }

    pub fn reads_man_pages(&self) {
        let page = self.run("man", &["wf"]).expect(0).stdout;
        assert_has(&page, &["validate(1)", "EXIT CODES\n", "  3    waiting for a person\n"]);
        let page = self.run("man", &["wf", "run"]).expect(0).stdout;
        assert_has(&page, &["--detach", "EXAMPLES\n", "  wf run flow.kdl --dry-run\n"]);
    }

    /// Each shell must find its file by itself.
    pub fn has_completions(&self) {
        let bash = r#". /usr/share/bash-completion/bash_completion; _completion_loader wf
            COMP_WORDS=(wf vali) COMP_CWORD=1; _wf wf vali wf; echo "${COMPREPLY[*]}""#;
        assert_eq!(self.run("bash", &["-c", bash]).expect(0).stdout, "validate\n");
        self.run("fish", &["-c", "complete -C 'wf run --deta'"]).expect(0).says("--detach");
        let zsh = documented("zsh", "fpath")
            + "autoload -U compinit; compinit -u; autoload +X $_comps[wf]; functions $_comps[wf]";
        self.run("zsh", &["-c", &zsh]).expect(0).says("--detach");
    }
}

impl Deref for User {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}
