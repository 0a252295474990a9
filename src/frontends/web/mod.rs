//! `wf ui`: pages that show the store, served on loopback.
//!
//! Every page is made here as HTML in which all text is escaped. The scripts only fetch the same
//! page again, and send its forms.

mod access;
mod actions;
mod assets;
mod html;
mod link;
mod pages;
mod problem;
mod routes;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use self::link::Link;
use crate::host::git::Repo;
use crate::language::check::Checked;
use crate::language::diagnostic::Diagnostics;
use crate::runtime::store::Store;

/// What the pages show.
pub(crate) struct AppState {
    pub repo: Repo,
    /// Finds and checks them anew, since their files may have changed.
    pub workflows: Box<dyn Fn() -> Result<Vec<Workflow>, String> + Send + Sync>,
}

pub(crate) struct Workflow {
    /// From the root of the repository, or a bundled workflow's full name.
    pub file: String,
    /// There is none if it has errors.
    pub checked: Option<Checked>,
    pub diagnostics: Diagnostics,
}

pub(crate) struct Server {
    listener: TcpListener,
    pub port: u16,
}

impl AppState {
    fn store(&self) -> Store {
        Store::new(self.repo.common_dir())
    }
}

impl Server {
    /// Port 0 takes a free one.
    pub fn listen(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Self { port: listener.local_addr()?.port(), listener })
    }

    pub fn address(&self) -> String {
        format!("http://{}:{}{}", Ipv4Addr::LOCALHOST, self.port, Link::runs())
    }

    /// Until the process is ended. What it has set going does not depend on it.
    pub fn serve(self, app: AppState) -> io::Result<()> {
        let routes = routes::all(Arc::new(app), self.port);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes).await
        })
    }
}
