//! A small editor. In a text, `‸` marks the cursor.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct Editor<'a> {
    sandbox: &'a Sandbox,
    server: Child,
    incoming: Receiver<Message>,
    count: i32,
    texts: BTreeMap<String, String>,
    published: BTreeMap<String, Vec<Value>>,
}

impl<'a> Editor<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        let mut command = sandbox.wf_command(&["lsp"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, incoming)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(message);
            }
        });
        let (texts, published) = Default::default();
        let mut editor = Self { sandbox, server, incoming, count: 0, texts, published };
        editor.request("initialize", json!({"capabilities": {}})).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, file: &str) -> String {
        let path = self.sandbox.repo.join(file).to_string_lossy().into_owned();
        format!("file://{}", utf8_percent_encode(&path, NON_ALPHANUMERIC)).replace("%2F", "/")
    }

    /// Relative to the repository, if it lies there.
    pub fn file(&self, uri: &str) -> String {
        let path = percent_decode_str(uri.strip_prefix("file://").unwrap()).decode_utf8().unwrap();
        path.trim_start_matches(&format!("{}/", self.sandbox.repo.display())).to_owned()
    }

    pub fn text(&self, file: &str) -> String {
        self.texts.get(file).cloned().unwrap_or_else(|| self.sandbox.read(file))
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.count += 1;
        self.send(Request::new(self.count.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    /// Opens or changes a file without saving it, and gives the cursor as a request names it.
    pub fn type_in(&mut self, file: &str, marked: &str) -> Value {
        let (uri, text) = (self.uri(file), marked.replace('‸', ""));
        self.count += 1;
        let document = json!({"uri": uri, "version": self.count, "languageId": "", "text": text});
        match self.texts.insert(file.to_owned(), text.clone()) {
            None => self.notify("textDocument/didOpen", json!({"textDocument": document})),
            Some(_) => self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"text": text}]}),
            ),
        }
        let before = marked.split('‸').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        json!({"textDocument": {"uri": uri}, "position": position})
    }

    /// The saved file, with the first `old` replaced.
    #[track_caller]
    pub fn change(&mut self, file: &str, old: &str, new: &str) -> Value {
        let saved = self.sandbox.read(file);
        assert!(saved.contains(old), "no {old:?} in {file}");
        self.type_in(file, &saved.replacen(old, new, 1))
    }

    /// The cursor at the first place of the saved file that reads like `marked`.
    #[track_caller]
    pub fn point(&mut self, file: &str, marked: &str) -> Value {
        self.change(file, &marked.replace('‸', ""), marked)
    }

    pub fn close(&mut self, file: &str) {
        self.texts.remove(file);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(file)}}));
    }

    /// Waits until the file has this many diagnostics.
    pub fn diagnostics(&mut self, file: &str, count: usize) -> Vec<Value> {
        // The answer to any request follows the first diagnostics of the last change.
        self.request("nothing", Value::Null).unwrap_err();
        while self.published.get(file).map(Vec::len) != Some(count) {
            self.receive();
        }
        self.published[file].clone()
    }

    pub fn has_heard_of(&self, file: &str) -> bool {
        self.published.contains_key(file)
    }

    /// The text in a range.
    pub fn slice(&self, file: &str, range: &Value) -> String {
        let text = self.text(file);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// Each as `FILE:LINE TEXT`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let shown = |location: &Value| {
            let (file, range) = (self.file(location["uri"].as_str().unwrap()), &location["range"]);
            let line = range["start"]["line"].as_u64().unwrap() + 1;
            format!("{file}:{line} {}", self.slice(&file, range))
        };
        locations.as_array().unwrap().iter().map(shown).collect()
    }

    pub fn edited(&self, file: &str, edits: &Value) -> String {
        let (mut text, mut edits) = (self.text(file), edits.as_array().unwrap().clone());
        edits.sort_by_key(|edit| offset(&text, &edit["range"]["start"]));
        for edit in edits.iter().rev() {
            let range =
                offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
            text.replace_range(range, edit["newText"].as_str().unwrap());
        }
        text
    }

    pub fn shut_down(mut self) -> Option<i32> {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        let message = self.incoming.recv_timeout(Duration::from_secs(120));
        let message = message.unwrap_or_else(|error| panic!("{error}: {:#?}", self.published));
        if let Message::Notification(Notification { params, .. }) = &message {
            let file = self.file(params["uri"].as_str().unwrap());
            self.published.insert(file, params["diagnostics"].as_array().unwrap().clone());
        }
        message
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, character] =
        ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    start
        + String::from_utf16(&Vec::from_iter(text[start..].encode_utf16().take(character)))
            .unwrap()
            .len()
}
