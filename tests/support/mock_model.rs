//! A stand-in for the Anthropic Messages API on loopback, for driving the real Claude Code.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

/// What every reply reports as spent.
pub const INPUT_TOKENS: u64 = 700;
pub const OUTPUT_TOKENS: u64 = 30;

#[derive(Clone, Debug)]
pub enum Reply {
    /// Ends the model's turn.
    Text(String),
    /// Calls a tool, by name and with its input.
    Tool(&'static str, Value),
    /// Fails the request with this HTTP status.
    Status(u16),
    /// Says nothing until the client goes away.
    Silence,
}

/// The body of one request to the model.
#[derive(Clone, Debug)]
pub struct ModelRequest(pub Value);

impl ModelRequest {
    pub fn system(&self) -> String {
        text_of(&self.0["system"])
    }

    /// All that the user's side has said, without tool results.
    pub fn prompt(&self) -> String {
        self.messages("user").map(text_of).collect::<Vec<_>>().join("\n")
    }

    /// How many times the model has replied in this conversation.
    pub fn turn(&self) -> usize {
        self.messages("assistant").count()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        items(&self.0["tools"]).filter_map(|tool| tool["name"].as_str()).collect()
    }

    /// What the tools have answered so far, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        let blocks = self.messages("user").flat_map(items);
        let results = blocks.filter(|block| block["type"] == "tool_result");
        results.map(|block| text_of(&block["content"])).collect()
    }

    fn messages(&self, role: &str) -> impl Iterator<Item = &Value> {
        let all = items(&self.0["messages"]);
        all.filter(move |message| message["role"] == role).map(|message| &message["content"])
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text_of(content: &Value) -> String {
    let blocks = items(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

pub struct MockModel {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    choose: Box<dyn Fn(&ModelRequest) -> Reply + Send + Sync>,
    requests: Mutex<Vec<ModelRequest>>,
    is_closed: AtomicBool,
}

impl MockModel {
    /// `choose` sees the whole conversation, so several can go on at once.
    pub fn start(choose: impl Fn(&ModelRequest) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback is up");
        let address = listener.local_addr().expect("a bound socket has an address");
        let shared = Arc::new(Shared {
            choose: Box::new(choose),
            requests: Mutex::default(),
            is_closed: AtomicBool::new(false),
        });
        let server = Arc::clone(&shared);
        thread::spawn(move || {
            let clients = listener.incoming().flatten();
            for client in clients.take_while(|_| !server.is_closed.load(Ordering::SeqCst)) {
                let server = Arc::clone(&server);
                thread::spawn(move || server.serve(&client));
            }
        });
        MockModel { address, shared }
    }

    /// Points Claude Code here, with a dummy key, and turns off its other traffic. Use these on a
    /// cleared environment with a temporary home.
    pub fn claude_env(&self) -> Vec<(&'static str, String)> {
        let switches = [
            "DISABLE_TELEMETRY",
            "DISABLE_AUTOUPDATER",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        ];
        let mut env = Vec::from(switches.map(|name| (name, "1".to_owned())));
        env.push(("ANTHROPIC_BASE_URL", format!("http://{}", self.address)));
        env.push(("ANTHROPIC_API_KEY", "dummy".to_owned()));
        env
    }

    /// Every request for a reply so far, oldest first.
    pub fn requests(&self) -> Vec<ModelRequest> {
        self.shared.requests.lock().unwrap().clone()
    }
}

impl Drop for MockModel {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, mut client: &TcpStream) -> io::Result<()> {
        let (target, body) = read_request(client)?;
        if target.split([' ', '?']).take(2).ne(["POST", "/v1/messages"]) {
            return fail(client, 404);
        }
        let request = ModelRequest(serde_json::from_slice(&body)?);
        let number = {
            let mut requests = self.requests.lock().unwrap();
            requests.push(request.clone());
            requests.len()
        };
        let (block, delta, stop_reason) = match (self.choose)(&request) {
            Reply::Status(status) => return fail(client, status),
            Reply::Silence => return io::copy(&mut client, &mut io::sink()).map(drop),
            Reply::Text(text) => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": text}),
                "end_turn",
            ),
            Reply::Tool(name, input) => (
                json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                "tool_use",
            ),
        };
        let message = json!({
            "type": "message",
            "id": format!("msg_{number}"),
            "model": request.0["model"],
            "role": "assistant",
            "content": [],
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0},
        });
        let usage = json!({"output_tokens": OUTPUT_TOKENS});
        let events = [
            ("message_start", json!({"message": message})),
            ("content_block_start", json!({"index": 0, "content_block": block})),
            ("content_block_delta", json!({"index": 0, "delta": delta})),
            ("content_block_stop", json!({"index": 0})),
            ("message_delta", json!({"delta": {"stop_reason": stop_reason}, "usage": usage})),
            ("message_stop", json!({})),
        ];
        let stream = events.map(|(kind, mut data)| {
            data["type"] = kind.into();
            format!("event: {kind}\ndata: {data}\n\n")
        });
        respond(client, 200, "text/event-stream", &stream.concat())
    }
}

/// The request line and the body.
fn read_request(client: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(client);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((head.into_iter().next().unwrap_or_default(), body))
}

fn fail(client: &TcpStream, status: u16) -> io::Result<()> {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        _ => "api_error",
    };
    let error = json!({"type": kind, "message": format!("scripted status {status}")});
    respond(
        client,
        status,
        "application/json",
        &json!({"type": "error", "error": error}).to_string(),
    )
}

fn respond(mut client: &TcpStream, status: u16, kind: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    let headers = format!("content-type: {kind}\r\ncontent-length: {length}\r\nconnection: close");
    client.write_all(format!("HTTP/1.1 {status} Scripted\r\n{headers}\r\n\r\n{body}").as_bytes())
}
