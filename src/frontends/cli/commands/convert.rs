use std::path::Path;

use super::*;
use crate::authoring::fork::{self, disk};
use crate::authoring::scenario;
use crate::language::spec::{Files, grammar};
use crate::language::syntax::Language;

/// Write a workflow or a scenario file in the other syntax
///
/// The result is read back, and refused unless it means the same. Each comment goes above the node
/// that it stood before or beside. Alignment is not kept, and YAML anchors are written out.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A workflow, a part of one, a scenario file, or a bundled name
    file: String,
    /// The syntax to write
    #[arg(long, value_enum)]
    to: Syntax,
    /// Write to this new file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(super) enum Syntax {
    Kdl,
    #[value(alias = "yml")]
    Yaml,
}

impl From<Syntax> for Language {
    fn from(syntax: Syntax) -> Self {
        match syntax {
            Syntax::Kdl => Self::Kdl,
            Syntax::Yaml => Self::Yaml,
        }
    }
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let (file, to) = (session.locate(&self.file)?, self.to.into());
        let is_scenario = scenario::is_scenario_file(&file);
        let grammar = if is_scenario { &scenario::GRAMMAR } else { &grammar::FILE };
        let text =
            fork::convert(&file, &disk::source(Files::Disk(&session.cwd), &file)?, grammar, to)?;
        if let Some(out) = &self.out {
            if Language::of(out) != Some(to) {
                let message = format!("`{out}` must end in `.{}`", to.extension());
                return Err(Failure::usage(message));
            }
            disk::create(&session.cwd, out, &text)?;
            say(format!("wrote {out}"));
            let folder = |name: &str| session.cwd.join(name).parent().map(Path::to_owned);
            if folder(out) != folder(&file) {
                say("It is in another folder, so mend the paths of the files that it names.");
            }
        }
        if session.json {
            print_json(&json!({ "text": text, "file": self.out }));
        } else if self.out.is_none() {
            print(text.strip_suffix('\n').unwrap_or(&text));
        }
        Ok(Exit::Success)
    }
}
