//! A real Gitea on loopback, from `WF_TEST_GITEA`. One serves all the tests.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, wait_until};

/// The most that the server puts on a page. It is small so that tests get past the first.
pub const PAGE: usize = 4;
const NOBODY: u32 = 65534;

/// The pipe closes however the tests end, and then nothing of the server stays.
const SERVE: &str = r#"./gitea web >log 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$HOME""#;

struct Server {
    root: String,
    /// The tokens of the users `author`, `reviewer` and `stranger`.
    tokens: [String; 3],
    _shell: Child,
}

static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let program = std::env::var("WF_TEST_GITEA").expect("WF_TEST_GITEA names the gitea program");
    let folder = tempfile::Builder::new().prefix("wf-gitea-").tempdir().unwrap();
    let dir = folder.path();
    // `nobody` may not be able to reach the program where it is installed.
    Output::of(Command::new("cp").arg(program).arg(dir.join("gitea"))).expect(0);
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let root = format!("http://127.0.0.1:{port}");
    let settings = format!(
        "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {root}/\n\
         DISABLE_SSH = true\nOFFLINE_MODE = true\n\
         [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 20000\n\
         [security]\nINSTALL_LOCK = true\n[api]\nMAX_RESPONSE_ITEMS = {PAGE}\n\
         [cron.update_checker]\nENABLED = false\n"
    );
    fs::write(dir.join("settings"), settings).unwrap();
    // Gitea refuses to run as root.
    let user = (dir.metadata().unwrap().uid() == 0).then_some(NOBODY);
    chown(dir, user, user).unwrap();
    let shell = |script: &str| shell(dir, user, script);
    let setup = "mkdir -p custom/conf && cat settings >custom/conf/app.ini && ./gitea migrate";
    Output::of(&mut shell(setup)).expect(0);
    let tokens = ["author", "reviewer", "stranger"].map(|name| {
        let create = format!(
            "./gitea admin user create --username {name} --email {name}@example.invalid \
             --random-password --must-change-password=false --access-token"
        );
        let said = Output::of(&mut shell(&create)).expect(0).stdout;
        let line = said.lines().find(|line| line.starts_with("Access token")).unwrap();
        line.rsplit(' ').next().unwrap().to_owned()
    });
    let mut serve = shell(SERVE);
    serve.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let server = Server { root, tokens, _shell: serve.spawn().unwrap() };
    let dir = folder.keep();
    wait_until(&format!("Gitea answers; see {}/log", dir.display()), || {
        agent().get(format!("{}/api/v1/version", server.root)).call().is_ok()
    });
    server
});

fn shell(dir: &Path, user: Option<u32>, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(dir).env_clear().env("USER", "gitea");
    command.env("HOME", dir).env("PATH", std::env::var_os("PATH").unwrap());
    if let Some(user) = user {
        command.uid(user).gid(user);
    }
    command
}

fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into()
}

fn request(token: &str, method: &str, path: &str, body: Value) -> (u16, Value) {
    let request = ureq::http::Request::builder()
        .method(method)
        .uri(format!("{}/api/v1/{path}", SERVER.root))
        .header("Authorization", format!("token {token}"))
        .header("Content-Type", "application/json");
    let mut reply = agent().run(request.body(body.to_string()).unwrap()).unwrap();
    (reply.status().as_u16(), reply.body_mut().read_json().unwrap_or_default())
}

#[track_caller]
fn expect_success((status, reply): (u16, Value)) -> Value {
    assert!(status < 300, "Gitea answers {status}: {reply}");
    reply
}

/// A private repository of the user `author`, to which the user `reviewer` may write.
pub struct GiteaRepo {
    /// For git, with no login in it.
    pub url: String,
    /// The author's.
    pub token: &'static str,
    pub reviewers_token: &'static str,
    path: String,
}

impl GiteaRepo {
    /// Makes a new repository the sandbox's `origin`, and pushes `main`. Git and `wf` log in as the
    /// author through a credential helper, so no command needs a variable.
    pub fn origin_of(sandbox: &Sandbox) -> GiteaRepo {
        static REPOSITORIES: AtomicUsize = AtomicUsize::new(0);
        let name = format!("sample-{}", REPOSITORIES.fetch_add(1, Ordering::Relaxed));
        let Server { root, tokens: [token, reviewers_token, _], .. } = &*SERVER;
        let form = json!({"name": name, "private": true, "default_branch": "main"});
        expect_success(request(token, "POST", "user/repos", form));
        let (url, path) = (format!("{root}/author/{name}.git"), format!("repos/author/{name}"));
        let gitea = GiteaRepo { url, token, reviewers_token, path };
        gitea.api("PUT", "/collaborators/reviewer", json!({"permission": "write"}));
        let login = root.replace("://", &format!("://author:{token}@"));
        fs::write(sandbox.home().join(".git-credentials"), login + "\n").unwrap();
        sandbox.git(&["config", "--global", "credential.helper", "store"]);
        sandbox.git(&["config", "wf.forge", "gitea"]);
        sandbox.git(&["remote", "add", "origin", &gitea.url]);
        sandbox.git(&["push", "-qu", "origin", "main"]);
        wait_until("Gitea has seen the push", || gitea.get("")["empty"] == false);
        gitea
    }

    /// A request by the author that must succeed. `path` follows `repos/OWNER/NAME`.
    #[track_caller]
    pub fn api(&self, method: &str, path: &str, body: Value) -> Value {
        expect_success(request(self.token, method, &format!("{}{path}", self.path), body))
    }

    /// The same by the user `stranger`, who can see the repository only once it is public.
    #[track_caller]
    pub fn as_stranger(&self, method: &str, path: &str, body: Value) -> Value {
        expect_success(request(&SERVER.tokens[2], method, &format!("{}{path}", self.path), body))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.api("GET", path, Value::Null)
    }

    /// Another token of the author's.
    pub fn token_with(&self, scopes: &[&str]) -> String {
        // Only a name and a password may make one, and a token serves as the password.
        let login = format!("://author:{}@", self.token);
        let url = format!("{}/api/v1/users/author/tokens", SERVER.root.replace("://", &login));
        let form = json!({"name": format!("{} {scopes:?}", self.path), "scopes": scopes});
        let mut reply = agent().post(url).send_json(form).unwrap();
        let made = expect_success((reply.status().as_u16(), reply.body_mut().read_json().unwrap()));
        made["sha1"].as_str().unwrap().to_owned()
    }

    /// Open and finished, oldest first.
    pub fn pulls(&self) -> Vec<Value> {
        let page = |page| self.get(&format!("/pulls?state=all&sort=oldest&page={page}"));
        let pages = (1..).map(|number| page(number).as_array().unwrap().clone());
        pages.take_while(|page| !page.is_empty()).flatten().collect()
    }

    /// Reports a check as `pending`, `success` or `failure`.
    pub fn status(&self, commit: &str, name: &str, state: &str, description: &str) {
        let link = format!("{}/checks/{name}", SERVER.root);
        let form = json!({"context": name, "state": state, "description": description, "target_url": link});
        self.api("POST", &format!("/statuses/{commit}"), form);
    }

    /// Plays a runner with the label `mock`, which takes a job, logs a line and fails.
    pub fn fail_next_job(&self, line: &str) {
        let call = |runner: &Value, method: &str, body: Value| {
            let url = format!("{}/api/actions/runner.v1.RunnerService/{method}", SERVER.root);
            let [uuid, token] = ["uuid", "token"].map(|key| runner[key].as_str().unwrap_or(""));
            let request =
                agent().post(url).header("x-runner-uuid", uuid).header("x-runner-token", token);
            let mut reply =
                request.content_type("application/json").send(body.to_string()).unwrap();
            expect_success((reply.status().as_u16(), reply.body_mut().read_json().unwrap()))
        };
        let token = &self.api("POST", "/actions/runners/registration-token", json!({}))["token"];
        let form = json!({"name": "mock", "token": token, "labels": ["mock"]});
        let runner = &call(&Value::Null, "Register", form)["runner"];
        let (task, time) =
            (&call(runner, "FetchTask", json!({}))["task"]["id"], "2026-01-01T10:00:00Z");
        let rows = json!([{"time": time, "content": line}]);
        call(runner, "UpdateLog", json!({"taskId": task, "rows": rows, "noMore": true}));
        let state = json!({"id": task, "result": "RESULT_FAILURE", "stoppedAt": time});
        call(runner, "UpdateTask", json!({"state": state}));
    }

    /// Protects `main` with rules such as `{"required_approvals": 1}`. It can still be pushed to.
    pub fn protect(&self, mut rules: Value) {
        (rules["rule_name"], rules["enable_push"]) = (json!("main"), json!(true));
        self.api("POST", "/branch_protections", rules);
    }

    /// The reviewer's review, such as `{"event": "APPROVED"}`.
    pub fn review(&self, number: u64, review: Value) {
        let path = format!("{}/pulls/{number}/reviews", self.path);
        expect_success(request(self.reviewers_token, "POST", &path, review));
    }

    /// The reviewer squash-merges, as soon as Gitea allows it.
    pub fn merge(&self, number: u64) {
        let path = format!("{}/pulls/{number}/merge", self.path);
        wait_until("Gitea merges", || {
            request(self.reviewers_token, "POST", &path, json!({"Do": "squash"})).0 == 200
        });
    }
}
