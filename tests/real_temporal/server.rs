//! A Temporal server on loopback. The benchmark uses this file too.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Each line restarts the server. The pipe closes however the tests end, and then nothing stays.
const SERVE: &str = r#"
    while :; do "$@" >>log 2>&1 & read -r line; kill -9 $!; wait; [ "$line" ] || break; done
    rm -rf "$HOME""#;

pub struct Server {
    pub address: String,
    folder: PathBuf,
    shell: Child,
}

fn program() -> PathBuf {
    let program = std::env::var_os("WF_TEST_TEMPORAL");
    std::path::absolute(program.expect("WF_TEST_TEMPORAL names the temporal program")).unwrap()
}

impl Server {
    /// `settings` are dynamic configuration, as `KEY=VALUE`.
    pub fn start(settings: &[&str]) -> Self {
        let folder = tempfile::Builder::new().prefix("wf-temporal-").tempdir().unwrap().keep();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut shell = Command::new("sh");
        shell.args(["-c", SERVE, "sh"]).arg(program()).args(["server", "start-dev", "--headless"]);
        shell.args(["--ip", "127.0.0.1", "--port", &port.to_string(), "--db-filename", "db"]);
        // By default it looks for new tasks 20 times a second, and each step would mostly wait for that.
        shell.args(["--dynamic-config-value", "history.transferProcessorMaxPollRPS=10000"]);
        shell.args(settings.iter().flat_map(|it| ["--dynamic-config-value", it]));
        shell.current_dir(&folder).env_clear().env("HOME", &folder);
        shell.env("PATH", std::env::var_os("PATH").unwrap());
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        let address = format!("127.0.0.1:{port}");
        let server = Self { address, folder, shell: shell.spawn().unwrap() };
        server.wait_for_start(1);
        server
    }

    /// Kills it with `kill -9`, and starts it again on the same database.
    pub fn restart(&self) {
        let starts = self.starts();
        writeln!(self.shell.stdin.as_ref().unwrap(), "again").unwrap();
        self.wait_for_start(starts + 1);
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap_or_default()
    }

    fn starts(&self) -> usize {
        self.log().matches("Temporal Server:").count()
    }

    fn wait_for_start(&self, number: usize) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while self.starts() < number {
            assert!(Instant::now() < deadline, "Temporal did not start:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// What a `temporal workflow` command prints.
    pub fn workflow(&self, args: &[&str]) -> Value {
        let mut command = Command::new(program());
        command.arg("workflow").args(args).args(["--address", &self.address, "--output", "json"]);
        let output = command.env_clear().env("HOME", &self.folder).output().unwrap();
        assert!(output.status.success(), "{command:?}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // This closes the pipe first.
        let _ = self.shell.wait();
    }
}
