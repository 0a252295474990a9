//! `wf ui` on a free port, and requests to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::support::Sandbox;

/// Two agent steps, with a question between them.
pub const ASKS: &str = r#"
    role "author" { writes "**" }
    state "a" { brief goal="Mend the gate"; agent "author" text="One."; on "done" goto="b" }
    state "b" {
        ask "Go on?" { choice "yes" doc="It is fine."; choice "no" needs-text=#true }
        on "yes" goto="c"
        on "no" goto="no"
    }
    state "c" { agent "author" text="Two."; on "done" goto="ok" }
"#;

pub struct Ui {
    server: Child,
    /// The first line that it printed.
    pub address: String,
}

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Ui {
    pub fn start(sandbox: &Sandbox) -> Self {
        Self::of(&mut sandbox.wf_command(&["ui", "--port", "0", "--no-open"]))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let first = BufReader::new(server.stdout.take().unwrap()).lines().next();
        Self { server, address: first.expect("wf ui prints its address").unwrap() }
    }

    pub fn origin(&self) -> &str {
        self.address.split_once("/?").unwrap().0
    }

    pub fn port(&self) -> &str {
        self.origin().rsplit_once(':').unwrap().1
    }

    pub fn token(&self) -> &str {
        self.address.split_once("token=").unwrap().1
    }

    pub fn with_token(&self, path: &str) -> String {
        format!("{path}{}token={}", if path.contains('?') { '&' } else { '?' }, self.token())
    }

    /// A POST if there is a body. The path is sent as it is given.
    pub fn send(&self, path: &str, headers: &[(&str, &str)], body: Option<String>) -> Page {
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent: ureq::Agent = config.build().into();
        let request = Request::builder().uri(format!("{}{path}", self.origin()));
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        let response = match body {
            Some(body) => agent.run(request.method("POST").body(body).unwrap()),
            None => agent.run(request.body(()).unwrap()),
        };
        let (head, mut body) = response.unwrap().into_parts();
        let body = body.read_to_string().unwrap();
        Page { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub fn get(&self, path: &str) -> Page {
        self.send(&self.with_token(path), &[], None)
    }

    #[track_caller]
    pub fn page(&self, path: &str) -> Page {
        self.get(path).expect(200)
    }

    pub fn post(&self, path: &str, body: Value) -> Page {
        let headers = [("Content-Type", "application/json"), ("Origin", self.origin())];
        self.send(&self.with_token(path), &headers, Some(body.to_string()))
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Page {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    /// What a reader sees: no tags, and single blanks.
    pub fn text(&self) -> String {
        let inline = regex::Regex::new("</?(code|strong)>").unwrap().replace_all(&self.body, "");
        let text = regex::Regex::new("<[^>]*>").unwrap().replace_all(&inline, " ");
        unescaped(&text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Asserts that it shows these, in this order.
    #[track_caller]
    pub fn shows(&self, pieces: &[&str]) -> &Self {
        let text = self.text();
        let mut rest = text.as_str();
        for piece in pieces {
            let Some((_, after)) = rest.split_once(piece) else {
                panic!("no {piece:?} in its place in\n{text}")
            };
            rest = after;
        }
        self
    }

    #[track_caller]
    pub fn lacks(&self, piece: &str) -> &Self {
        assert!(!self.text().contains(piece), "{piece:?} in\n{}", self.text());
        self
    }

    /// The page from this piece of its HTML on.
    #[track_caller]
    pub fn part(self, start: &str) -> Self {
        let Some(at) = self.body.find(start) else { panic!("no {start:?} in\n{}", self.body) };
        Self { body: self.body[at..].to_owned(), ..self }
    }

    /// The first group of each match in its HTML.
    pub fn all(&self, pattern: &str) -> Vec<String> {
        let pattern = regex::Regex::new(pattern).unwrap();
        pattern.captures_iter(&self.body).map(|found| unescaped(&found[1])).collect()
    }
}

fn unescaped(html: &str) -> String {
    html.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}
