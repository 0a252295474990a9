use serde_json::json;

use crate::check;
use crate::cli::view::{print, print_json, say};
use crate::cli::{Exit, Failure, Session};
use crate::diagnostic::Diagnostics;
use crate::spec::Files;

/// Check workflows, without running or writing anything
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Workflow files, or names of bundled workflows
    #[arg(required = true)]
    files: Vec<String>,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let locate = |name: &String| session.locate(name).unwrap_or_else(|_| name.clone());
        let found: Vec<Diagnostics> = self
            .files
            .iter()
            .map(|name| check::check(&locate(name), Files::Disk(&session.cwd)).1)
            .collect();
        let failed = found.iter().filter(|diagnostics| diagnostics.has_errors()).count();
        if session.json || self.format == Format::Json {
            print_json(
                &json!({ "diagnostics": found.iter().flat_map(Diagnostics::iter).collect::<Vec<_>>() }),
            );
        } else {
            found
                .iter()
                .filter(|found| !found.is_empty())
                .for_each(|found| print(found.render(console::colors_enabled()).trim_end()));
            say(format!("{} of {} valid", found.len() - failed, found.len()));
        }
        Ok(if failed == 0 { Exit::Success } else { Exit::Failure })
    }
}
