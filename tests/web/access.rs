//! Who is answered, and which files a request can have read.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::harness::{Sandbox, wait_until};
use crate::support::path_with;
use crate::support::ui::Ui;
use crate::web::waiting;

const JSON: (&str, &str) = ("Content-Type", "application/json");

#[test]
fn the_first_line_is_an_address_on_loopback_with_a_token_of_its_own() {
    let sandbox = Sandbox::new();
    let (ui, other) = (Ui::start(&sandbox), Ui::start(&sandbox));
    let form = regex::Regex::new(r"^http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}$").unwrap();
    assert!(form.is_match(&ui.address), "{}", ui.address);
    ui.send(&other.with_token("/"), &[], None).expect(403);

    let port = format!(":{:04X}", ui.port().parse::<u16>().unwrap());
    let sockets = ["tcp", "tcp6"].map(|it| fs::read_to_string(format!("/proc/net/{it}")));
    let sockets: String = sockets.into_iter().flatten().collect();
    let fields = sockets.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let listening = fields.filter(|it| it[1].ends_with(&port) && it[3] == "0A").map(|it| it[1]);
    assert_eq!(listening.collect::<Vec<_>>(), [format!("0100007F{port}")]);

    let as_json = Ui::of(&mut sandbox.wf_command(&["ui", "--no-open", "--json"]));
    let printed: Value = serde_json::from_str(&as_json.address).unwrap();
    assert!(form.is_match(printed["address"].as_str().unwrap()));
}

#[test]
fn nothing_is_shown_or_done_without_the_token_or_for_another_host_or_origin() {
    let (sandbox, ui) = waiting("");
    let (other_host, other_port) = (format!("example.test:{}", ui.port()), "http://127.0.0.1:1");
    let longer = format!("{}.example.test", ui.origin());
    let foreign = [
        ("Host", other_host.as_str()),
        ("Host", "127.0.0.1"),
        ("Origin", "http://example.test"),
        ("Origin", other_port),
        ("Origin", &longer),
        ("Origin", "null"),
    ];
    let paths = ["/", "/runs/r", "/runs/r/steps/2/prompt", "/assets/live.js", "/nothing"];
    let reads = paths.map(|path| (path, None));
    for (path, body) in reads.into_iter().chain([("/runs/r/cancel", Some("{}".to_owned()))]) {
        let short = &ui.token()[..31];
        let tokenless =
            ["", "?token=", &format!("?token={short}")].map(|it| (it.to_owned(), vec![JSON]));
        let strangers = foreign.map(|header| (ui.with_token(""), vec![JSON, header]));
        for (query, headers) in tokenless.into_iter().chain(strangers) {
            let refusal = ui.send(&format!("{path}{query}"), &headers, body.clone()).expect(403);
            assert!(!refusal.body.contains(ui.token()) && !refusal.body.contains("gate"));
        }
    }
    // Neither a link nor an HTML form can act.
    ui.get("/runs/r/cancel").expect(405);
    let form = [("Content-Type", "text/plain")];
    ui.send(&ui.with_token("/runs/r/cancel"), &form, Some("{}".into())).expect(415);
    assert_eq!(sandbox.status()["status"], "waiting");

    let local = format!("localhost:{}", ui.port());
    ui.send(&ui.with_token("/"), &[("Host", &local)], None).expect(200);
    ui.post("/runs/r/cancel", json!({})).expect(204);
}

#[test]
fn a_page_loads_nothing_from_elsewhere_and_may_run_no_inline_script() {
    let (_sandbox, ui) = waiting("");
    let page = ui.page("/runs/r");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(
        policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe")
    );
    let loaded = page.all(r#"<(?:script|link|img)[^>]* (?:src|href)="([^"]*)""#);
    assert!(loaded.len() > 5);
    for path in loaded {
        assert!(!ui.send(&path, &[], None).expect(200).body.contains("https://"));
    }
}

#[test]
fn no_request_reads_a_file_outside_the_run() {
    let (sandbox, ui) = waiting("echo spoken");
    let private = sandbox.write_outside("private/transcript.log", "not-for-the-page");
    sandbox.write("private.md", "not-for-the-page");
    let escaped = private.replace('/', "%2F");
    for path in [
        "/assets/..%2F..%2Fprivate.md".to_owned(),
        "/runs/..%2Fruns%2Fr".into(),
        "/runs/r/../../private.md".into(),
        "/runs/r/steps/2/..%2F..%2Frun.db".into(),
        "/runs/r/changes?report=private.md".into(),
        format!("/runs/r/changes?report={escaped}"),
        format!("/runs/r/steps/2/{escaped}"),
        format!("/workflows?file={escaped}"),
        "/workflows?file=..%2Foutside%2Fflow.kdl".into(),
    ] {
        ui.get(&path).expect(404).lacks("not-for-the-page");
    }

    // The agent can write in its task's folder.
    let folder = sandbox.repo.join(".git/wf/runs/r/tasks/2");
    let transcript = folder.join("transcript.log");
    ui.page("/runs/r/steps/2/transcript").shows(&["spoken"]);
    let is_withheld = || {
        ui.get("/runs/r/steps/2/transcript").expect(404);
        ui.page("/runs/r/steps/2").lacks("not-for-the-page");
    };
    fs::remove_file(&transcript).unwrap();
    symlink(&private, &transcript).unwrap();
    is_withheld();
    fs::remove_file(&transcript).unwrap();
    nix::unistd::mkfifo(&transcript, nix::sys::stat::Mode::S_IRWXU).unwrap();
    is_withheld();
    fs::remove_dir_all(&folder).unwrap();
    symlink(sandbox.outside.join("private"), &folder).unwrap();
    is_withheld();
}

#[test]
fn it_is_refused_on_a_taken_port_outside_a_repository_and_inside_a_step() {
    let (sandbox, ui) = waiting(
        r#""$WF_BIN" ui --no-open 2> "$OUTSIDE/ui"; note $?; "$WF_BIN" log --why; note $?"#,
    );
    assert_eq!(sandbox.trace(), "2,2");
    assert!(sandbox.read_outside("ui").contains("open the web page"));
    sandbox
        .wf(&["ui", "--no-open", "--port", ui.port()])
        .expect(2)
        .says("--port 0 takes a free one");
    Sandbox::without_repository().wf(&["ui", "--no-open"]).expect(2).says("repository");
}

#[test]
fn the_browser_is_given_the_address_unless_it_is_not_wanted() {
    let sandbox = Sandbox::new();
    sandbox.write_script("../outside/bin/xdg-open", r#"echo "$1" >> "$OUTSIDE/opened""#);
    let path = path_with(sandbox.outside.join("bin"));
    let start = |args: &[&str]| Ui::of(sandbox.wf_command(args).env("PATH", &path));
    start(&["ui", "--no-open"]).page("/");
    let ui = start(&["ui"]);
    wait_until("the browser opens", || sandbox.read_outside("opened").ends_with('\n'));
    // Steps can read command lines, but not that folder.
    let opened = std::path::PathBuf::from(sandbox.read_outside("opened").trim());
    assert!(opened.starts_with(sandbox.home().join(".local/state/wf")));
    assert!(fs::read_to_string(opened).unwrap().contains(&ui.address));
}
