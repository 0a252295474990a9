//! Secrets from the environment stay out of all that a run leaves.

use crate::support::{Output, Sandbox};

const SECRET: &str = "tok-4f9a\"c2e7";

const SPEC: &str = r##"workflow "leak" format=1 start="work"
input "task" type="string" default=""
type "answer" is="{text: string}"
role "author"
state "work" {
    sh #"echo "$DEPLOY_TOKEN" > .env; printf %.5s "$DEPLOY_TOKEN"; sleep 0.1; echo "${DEPLOY_TOKEN#?????}"; echo "$DEPLOY_TOKEN" >&2"# into="said"
    read ".env" into="file"
    agent "author" text="{{task}} {{said.stdout}}" output="answer" into="answer"
    ask "Go on?" into="reply" { choice "yes" }
    on "yes" goto="report"
    on "fail" goto="failed"
}
state "report" {
    write "report.md" text="{{said.stdout}}{{said.stderr}}{{file.text}}{{answer.text}}\n{{reply.text}}\n"
    end "success"
}
state "failed" { end "failure" }"##;

const AGENT: &str = r#"echo "$DEPLOY_TOKEN"
"$WF_BIN" brief --set "decisions=$DEPLOY_TOKEN"
"$WF_BIN" lessons --add "$DEPLOY_TOKEN"
echo "{\"text\": \"$(echo "$DEPLOY_TOKEN" | sed 's/"/\\"/')\"}" > "$WF_OUTPUT""#;

fn wf(sandbox: &Sandbox, args: &[&str]) -> Output {
    Output::of(sandbox.wf_command(args).env("DEPLOY_TOKEN", SECRET))
}

#[test]
fn no_file_of_a_run_and_nothing_that_it_prints_holds_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/info/exclude", ".env\n");
    let (spec, agent) =
        (sandbox.write_outside("leak.kdl", SPEC), sandbox.write_outside("agent.sh", AGENT));
    let outputs = [
        wf(&sandbox, &["run", &spec, "--id", "r", "--json", "--agent", &format!("cmd:sh {agent}")])
            .expect(3),
        wf(&sandbox, &["comment", SECRET]).expect(0),
        wf(&sandbox, &["answer", "r", "yes", "--json", "--text", SECRET]).expect(0),
    ];
    assert_eq!(sandbox.read("report.md"), "[secret:DEPLOY_TOKEN]\n".repeat(5));

    let files = walkdir::WalkDir::new(sandbox.repo.join(".git/wf")).into_iter().map(Result::unwrap);
    let stored = files.filter(|it| it.file_type().is_file()).map(|it| {
        (
            it.path().display().to_string(),
            String::from_utf8_lossy(&std::fs::read(it.path()).unwrap()).into_owned(),
        )
    });
    let printed = outputs.map(|it| ("the output".to_owned(), it.stdout + &it.stderr));
    for (place, text) in stored.chain(printed) {
        assert!(!text.contains("tok-4f9a"), "in {place}");
    }
}

#[test]
fn a_secret_in_an_input_an_agent_or_a_listener_is_refused_before_it_is_stored() {
    let sandbox = Sandbox::new();
    let spec = sandbox.write_outside("leak.kdl", SPEC);
    let (task, agent) = (format!("task=Use {SECRET}"), format!("cmd:true '{SECRET}'"));
    let notify = format!("true '{SECRET}'");
    for args in [
        &["--agent", "cmd:true", "--set", &task][..],
        &["--agent", &agent],
        &["--agent", "cmd:true", "--notify", &notify],
    ] {
        wf(&sandbox, &[&["run", &spec], args].concat())
            .expect(2)
            .says("WF_NOT_SECRETS=DEPLOY_TOKEN");
    }
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let hook = "0123456789abcdefghij";
    let url = format!("http://127.0.0.1:{}/{hook}", server.local_addr().unwrap().port());
    let mut command = sandbox.wf_command(&["run", &spec, "--agent", "cmd:true", "--webhook", &url]);
    Output::of(command.env("HOOK_KEY", hook)).expect(2).says("WF_NOT_SECRETS=HOOK_KEY");
    assert!(!sandbox.exists(".git/wf/runs"));
}
