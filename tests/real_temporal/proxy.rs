//! A way to the server that a test can cut.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use super::machine::Machine;
use super::server::Server;

pub struct Proxy {
    pub address: String,
    /// The open connections, or nothing while the way is cut.
    open: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Proxy {
    pub fn to(server: &Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let proxy = Self { address, open: Arc::new(Mutex::new(Some(Vec::new()))) };
        let (open, target) = (proxy.open.clone(), server.address.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if let Some(open) = open.lock().unwrap().as_mut() {
                    let server = TcpStream::connect(&target).unwrap();
                    pass_on(&client, &server);
                    pass_on(&server, &client);
                    open.push(client);
                }
            }
        });
        proxy
    }

    /// For the commands that the machine starts from now on.
    pub fn carry(&self, machine: &mut Machine) {
        machine.env.insert("TEMPORAL_ADDRESS", self.address.clone());
    }

    pub fn cut(&self) {
        for client in self.open.lock().unwrap().take().unwrap() {
            let _ = client.shutdown(Shutdown::Both);
        }
    }

    pub fn mend(&self) {
        *self.open.lock().unwrap() = Some(Vec::new());
    }
}

fn pass_on(from: &TcpStream, to: &TcpStream) {
    let [mut from, mut to] = [from, to].map(|it| it.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let _ = io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Both);
    });
}
