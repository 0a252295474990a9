//! How a step reaches its run. `wf` inside the step passes its arguments over a socket, and the runner
//! has them carried out by a `wf` that can open the store and knows only the commands of steps.

use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, thread};

use serde::{Deserialize, Serialize};

use crate::host::agents::tools::STORE_VARIABLE;
use crate::host::process;
use crate::host::secrets::KEY_VARIABLE;
use crate::runtime::RunFolder;

/// Stands before the arguments of the `wf` that acts for a step.
pub(crate) const FOR_STEP: &str = "__for-step";

pub(super) struct Relay(tempfile::TempDir);

#[derive(Serialize, Deserialize)]
struct Request {
    args: Vec<String>,
    key: Option<String>,
    /// The rest of the connection is the command's standard input and output.
    is_stream: bool,
}

#[derive(Serialize, Deserialize)]
struct Response {
    code: u8,
    stdout: String,
    stderr: String,
}

impl Relay {
    pub fn start(run: RunFolder<'_>, checkout: &Path) -> io::Result<Relay> {
        // Not in TMPDIR, since a socket's path may have only about a hundred bytes.
        let folder = tempfile::Builder::new().prefix("wf-").tempdir_in("/tmp");
        let relay = Relay(folder.or_else(|_| tempfile::tempdir())?);
        let listener = UnixListener::bind(relay.address())?;
        let (id, dir, checkout) = (run.id.to_owned(), run.dir.to_owned(), checkout.to_owned());
        let program = env::current_exe()?;
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let mut wf = process::command(&program);
                wf.arg(FOR_STEP).current_dir(&checkout);
                wf.env("WF_RUN", &id).env(STORE_VARIABLE, &dir);
                wf.env_remove(KEY_VARIABLE).env_remove("WF_CRASH_AT");
                thread::spawn(move || serve(wf, connection));
            }
        });
        Ok(relay)
    }

    pub fn address(&self) -> PathBuf {
        self.0.path().join("run")
    }
}

fn serve(mut wf: Command, connection: UnixStream) -> io::Result<()> {
    // Byte by byte, so that nothing of a stream is taken along.
    let mut line = String::new();
    BufReader::with_capacity(1, io::Read::take(&connection, 4 << 20)).read_line(&mut line)?;
    let Request { args, key, is_stream } = serde_json::from_str(&line)?;
    wf.args(args).envs(key.map(|key| (KEY_VARIABLE, key)));
    if is_stream {
        wf.stdin(OwnedFd::from(connection.try_clone()?)).stdout(OwnedFd::from(connection));
        return wf.stderr(Stdio::null()).status().map(drop);
    }
    let output = wf.output()?;
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    let code = output.status.code().and_then(|code| code.try_into().ok()).unwrap_or(2);
    Ok(serde_json::to_writer(connection, &Response { code, stdout, stderr })?)
}

/// The relay of the step that this process is in, if it is in one that has no store to open.
pub(crate) fn address() -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(STORE_VARIABLE)?);
    path.metadata().ok().is_none_or(|found| found.file_type().is_socket()).then_some(path)
}

/// Has the runner carry out the command with these arguments, and gives its exit code.
pub(crate) fn forward(address: &Path, args: Vec<String>, is_stream: bool) -> io::Result<u8> {
    let mut connection = UnixStream::connect(address)?;
    let request = Request { args, key: env::var(KEY_VARIABLE).ok(), is_stream };
    writeln!(connection, "{}", serde_json::to_string(&request)?)?;
    if is_stream {
        let mut input = connection.try_clone()?;
        thread::spawn(move || {
            pump(io::stdin().lock(), &mut input).and(input.shutdown(Shutdown::Write))
        });
        return pump(BufReader::new(connection), &mut io::stdout()).map(|()| 0);
    }
    let Response { code, stdout, stderr } = serde_json::from_reader(BufReader::new(connection))?;
    _ = (io::stdout().write_all(stdout.as_bytes()), io::stderr().write_all(stderr.as_bytes()));
    Ok(code)
}

/// Line by line, since each side waits for the other's answer.
fn pump(from: impl BufRead, to: &mut impl Write) -> io::Result<()> {
    from.split(b'\n').try_for_each(|line| to.write_all(&[line?, vec![b'\n']].concat()))
}
