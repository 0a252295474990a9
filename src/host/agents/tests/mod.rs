//! The back ends that need no account, called for real.

mod acp;
mod cmd;
mod parsing;
mod replay;

use std::cell::RefCell;
use std::fs;
use std::time::Duration;

use tempfile::TempDir;

use super::{Agent, Answer, Ending, Request, Tools};
use crate::host::process::Supervisor;

struct Bench {
    home: TempDir,
    supervisor: Supervisor,
    request: Request,
    actions: RefCell<Vec<String>>,
}

impl Bench {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let session = uuid::Uuid::new_v4().to_string();
        let request = Request {
            servers: Vec::new(),
            run: "r1".into(),
            state: "draft".into(),
            role: "author".into(),
            item: None,
            work_tree: home.path().join("tree"),
            root: home.path().join("tree"),
            checkout: home.path().join("tree"),
            dir: home.path().join("attempt"),
            persistent_dir: home.path().join("lasting"),
            conversations: home.path().join("conversations"),
            transcript: home.path().join("attempt/transcript.log"),
            sandbox: None,
            tools: Tools { program: "wf".into(), store: home.path().into(), key: "key".into() },
            system: "Be brief.".into(),
            prompt: "Write $(it).".into(),
            schema: None,
            read_only: false,
            writes: Default::default(),
            timeout: Some(Duration::from_secs(120)),
            idle: None,
            earlier_usage: None,
            session: session.clone(),
            continues: false,
            earlier: Vec::new(),
        };
        fs::create_dir(&request.work_tree).unwrap();
        let supervisor = Supervisor::start(&session, None).unwrap();
        Bench { home, supervisor, request, actions: RefCell::default() }
    }

    fn agent(&self, text: &str) -> Agent {
        Agent::parse(text, self.home.path()).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.home.path().join(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.path().join(path)).unwrap()
    }

    async fn call(&self, agent: &str) -> Answer {
        let _ = fs::remove_dir_all(&self.request.dir);
        fs::create_dir(&self.request.dir).unwrap();
        let on_action = |action: &str| self.actions.borrow_mut().push(action.to_owned());
        self.agent(agent).call(&self.request, &self.supervisor, &on_action).await
    }

    async fn objection_to(&self, agent: &str) -> String {
        self.agent(agent).check(&self.supervisor).await.unwrap_err().to_string()
    }
}

fn answered(text: &str, json: Option<&str>) -> Ending {
    Ending::Answered { text: text.into(), json: json.map(Into::into) }
}
