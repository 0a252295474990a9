use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::*;
use crate::frontends::cli::Cli;
use crate::shared::shell::quote_path;

const EXAMPLES: &str = "Examples:
  wf man ~/.local/share/man/man1";

/// Write the man pages of wf and of each of its commands
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The folder to write them in, which is made if it is missing
    dir: PathBuf,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let dir = session.cwd.join(&self.dir);
        let shown = quote_path(&self.dir);
        let files = write_pages(&dir)
            .map_err(|error| Failure::usage(format!("cannot write in {shown}: {error}")))?;
        let text = format!("Wrote {} man pages in {shown}.", files.len());
        session.print(&json!({ "files": files }), text);
        Ok(Exit::Success)
    }
}

/// Gives the names of the files.
fn write_pages(dir: &Path) -> io::Result<Vec<String>> {
    fs::create_dir_all(dir)?;
    let mut wf = Cli::command().disable_help_subcommand(true);
    wf.build();
    let commands = std::iter::once(&wf).chain(wf.get_subcommands());
    commands.map(|command| write_page(command, dir)).collect()
}

fn write_page(command: &clap::Command, dir: &Path) -> io::Result<String> {
    // clap_mangen would run the lines of the closing text together, under the heading EXTRA.
    let closing = command.get_after_long_help().or(command.get_after_help());
    let man = Man::new(command.clone().after_help(None).after_long_help(None))
        // It leaves an empty date unquoted, and `man` then takes the next field for the date.
        .date("\"\"")
        .source(concat!("wf ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render(&mut page)?;
    if let Some(text) = closing {
        section(&text.to_string()).to_writer(&mut page)?;
    }
    let name = man.get_filename();
    fs::write(dir.join(&name), page)?;
    Ok(name)
}

/// The first line is the heading, and the others keep their layout.
fn section(text: &str) -> Roff {
    let mut lines = text.lines();
    let heading = lines.next().unwrap_or_default().trim_end_matches(':').to_uppercase();
    let mut roff = Roff::new();
    roff.control("SH", [heading.as_str()]).control("nf", []);
    for line in lines {
        roff.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
    }
    roff.control("fi", []);
    roff
}
