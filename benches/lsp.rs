//! Times the diagnostics that follow an edit of AFK, beside `wf validate`. See docs/internals/performance.md.

use std::io::BufReader;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

const ROUNDS: usize = 41;
const TARGET: f64 = 1.5;
/// Long enough for the server to have checked the files that depend on the edited one.
const PAUSE: Duration = Duration::from_secs(1);

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let wf = std::env::var_os("WF_BENCH_BINARY").unwrap_or(env!("CARGO_BIN_EXE_wf").into());
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("workflows/afk.kdl");
    let text = std::fs::read_to_string(&file).expect("the workflow");
    let uri = format!("file://{}", file.display());

    let mut server = Command::new(&wf)
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("wf");
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).expect("two pipes");
    let (mut output, mut send) =
        (BufReader::new(output), |it: Message| it.write(&mut input).expect("a server"));
    let notification =
        |method: &str, params: Value| Notification::new(method.into(), params).into();
    let mut wait_for = |version: usize| loop {
        match Message::read(&mut output).expect("a message").expect("a server") {
            Message::Notification(it) if it.params["version"] == version => return it.params,
            _ => {}
        }
    };
    send(Request::new(0.into(), "initialize".into(), json!({ "capabilities": {} })).into());
    send(notification("initialized", json!({})));
    let document = json!({ "uri": uri, "version": 0, "languageId": "kdl", "text": text });
    send(notification("textDocument/didOpen", json!({ "textDocument": document })));
    wait_for(0);

    let (mut edits, mut validations) = (Vec::new(), Vec::new());
    for version in 1..=ROUNDS {
        std::thread::sleep(PAUSE);
        let start = Instant::now();
        let output = Command::new(&wf).arg("validate").arg(&file).output().expect("wf");
        validations.push(start.elapsed());
        assert!(output.status.success());

        // Only the last of the proofs finds that this is unused, so no check is left out.
        let changes = json!([{ "text": format!("{text}let edit{version}=1\n") }]);
        let params = json!({ "textDocument": { "uri": uri, "version": version }, "contentChanges": changes });
        let start = Instant::now();
        send(notification("textDocument/didChange", params));
        let published = wait_for(version);
        edits.push(start.elapsed());
        assert_eq!(published["diagnostics"][0]["code"], "unused");
    }
    drop(input);
    server.wait().expect("the server's end");

    let [edit, validate] = [edits, validations].map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64() * 1000.0
    });
    println!("wf validate          median {validate:6.1} ms");
    println!("edit to diagnostics  median {edit:6.1} ms");
    println!("ratio                {:5.2} (at most {TARGET})", edit / validate);
    ExitCode::from(u8::from(edit / validate > TARGET))
}
