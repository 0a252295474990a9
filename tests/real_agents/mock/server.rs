//! The mock's HTTP server, on loopback.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use serde_json::{Value, json};

use super::{Act, Protocol, Reply, installed};
use crate::support::Sandbox;

pub struct MockModel {
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    protocol: &'static dyn Protocol,
    choose: Box<dyn Fn(&Value) -> Reply + Send + Sync>,
    requests: Mutex<Vec<Value>>,
    heads: Mutex<String>,
    failure: OnceLock<(String, Value)>,
    is_closed: AtomicBool,
}

impl MockModel {
    /// `choose` sees the whole conversation, so several can go on at once.
    pub fn serve(
        protocol: &'static dyn Protocol,
        choose: impl Fn(&Value) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback is up");
        let address = listener.local_addr().expect("a bound socket has an address");
        let shared = Arc::new(Shared {
            protocol,
            choose: Box::new(choose),
            requests: Mutex::default(),
            heads: Mutex::default(),
            failure: OnceLock::new(),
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

    /// Each request takes the next act. After the last, the model says that it is done.
    pub fn play(protocol: &'static dyn Protocol, work_tree: &Path, acts: Vec<Act>) -> Self {
        let (work_tree, acts) = (work_tree.to_owned(), Mutex::new(VecDeque::from(acts)));
        Self::serve(protocol, move |_| {
            let act = acts.lock().unwrap().pop_front().unwrap_or(Act::Say("Done."));
            protocol.reply(act, &work_tree)
        })
    }

    /// `wf` with the copy of this vendor's program that was installed for the tests, and no other.
    pub fn wf(&self, sandbox: &Sandbox, args: &[&str]) -> Command {
        let (protocol, mut command) = (self.shared.protocol, sandbox.wf_command(args));
        command.env(format!("WF_{}", protocol.name().to_uppercase()), installed(protocol.name()));
        protocol.connect(&self.url(), sandbox, &mut command);
        command
    }

    /// Gives every error these header lines and this body.
    pub fn fail_with(&self, headers: String, body: Value) {
        self.shared.failure.set((headers, body)).unwrap();
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Whether the first line or a header of any request so far held `text`.
    pub fn was_sent(&self, text: &str) -> bool {
        self.shared.heads.lock().unwrap().contains(text)
    }

    /// Every request for a reply so far, oldest first.
    pub fn bodies(&self) -> Vec<Value> {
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
        let (head, body) = read_request(client)?;
        self.heads.lock().unwrap().push_str(&head);
        let request: Value = serde_json::from_slice(&body).unwrap_or_default();
        let fail = |client, status| {
            let plain = (String::new(), self.protocol.error(status));
            let (headers, body) = self.failure.get().unwrap_or(&plain);
            let headers = format!("{headers}content-type: application/json");
            respond(client, status, &headers, &body.to_string())
        };
        let path = head.strip_prefix("POST ").and_then(|rest| rest.split([' ', '?']).next());
        if path == Some("/token") {
            let tokens =
                json!({"access_token": "renewed-access", "refresh_token": "renewed-refresh"});
            return respond(client, 200, "content-type: application/json", &tokens.to_string());
        }
        if !path.is_some_and(|path| self.protocol.is_turn(path, &request)) {
            return fail(client, 404);
        }
        let number = {
            let mut requests = self.requests.lock().unwrap();
            requests.push(request.clone());
            requests.len()
        };
        match (self.choose)(&request) {
            Reply::Status(status) => fail(client, status),
            Reply::Silence => io::copy(&mut client, &mut io::sink()).map(drop),
            reply => {
                let events = self.protocol.events(reply, number, &request);
                respond(client, 200, "content-type: text/event-stream", &events)
            }
        }
    }
}

/// The head and the body.
fn read_request(client: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(client);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((head.join("\n"), body))
}

fn respond(mut client: &TcpStream, status: u16, headers: &str, body: &str) -> io::Result<()> {
    let length = body.len();
    let headers = format!("{headers}\r\ncontent-length: {length}\r\nconnection: close");
    client.write_all(format!("HTTP/1.1 {status} Scripted\r\n{headers}\r\n\r\n{body}").as_bytes())
}
