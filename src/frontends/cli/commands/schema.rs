use crate::frontends::cli::view::print;
use crate::frontends::cli::{Exit, Failure};

/// Print the JSON Schema of a YAML workflow, for completion in editors
#[derive(Debug, clap::Args)]
pub(in crate::frontends::cli) struct Args {}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        print(format!("{:#}", crate::language::spec::editor_schema()));
        Ok(Exit::Success)
    }
}
