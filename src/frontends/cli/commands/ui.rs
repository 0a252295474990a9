use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use super::*;
use crate::frontends::web::{AppState, Server, Workflow};
use crate::runtime::{Project, Silent};

const REMOTE_POLL: Duration = Duration::from_secs(3);

/// Show this repository's runs and workflows in a web page, and answer what is waiting
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        person_only("open the web page")?;
        // A linked worktree may be removed while the page is open.
        let (repo, port) = (session.repo()?.main_checkout()?, self.port);
        let server = Server::listen(port).map_err(|error| {
            Failure::usage(format!(
                "cannot listen on port {port}: {error}; --port 0 takes a free one"
            ))
        })?;
        let address = server.address();
        session.print(&json!({ "address": address }), &address);
        say("Whoever has this address can act on your runs. Ctrl-C ends the page, and no run.");
        if !self.no_open
            && let Err(error) = open_in_browser(&address, server.port)
        {
            say(format!("No browser could be opened ({error}), so open the address yourself."));
        }
        let root = repo.root().to_owned();
        let project = Project::at(&root)?;
        project.refresh(None, &TerminalProgress::plain());
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(REMOTE_POLL);
                project.refresh(None, &Silent);
            }
        });
        let workflows = Box::new(move || workflows(&root).map_err(|failure| failure.message));
        let failure = |error| Failure::usage(format!("cannot serve the page: {error}"));
        server.serve(AppState { repo, workflows }).map_err(failure)?;
        Ok(Exit::Success)
    }
}

/// By way of a page that no step can read, since any process can read a browser's command line.
fn open_in_browser(address: &str, port: u16) -> io::Result<()> {
    let folder = crate::host::sandbox::state_folder();
    fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let page = folder.join(format!("ui-{port}.html"));
    let mut file =
        fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&page)?;
    write!(
        file,
        r#"<!doctype html><title>wf</title><meta http-equiv="refresh" content="0; url={address}">"#
    )?;
    open::that_detached(&page)?;
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(60));
        fs::remove_file(page)
    });
    Ok(())
}

fn workflows(root: &Path) -> Result<Vec<Workflow>> {
    let flags = GlobalFlags { directory: Some(root.to_owned()), ..GlobalFlags::default() };
    let all = validation::runnable_here(&Session::new(&flags)?)?;
    let workflow =
        |Validated { name, checked, diagnostics }| Workflow { file: name, checked, diagnostics };
    Ok(all.into_iter().map(workflow).collect())
}
