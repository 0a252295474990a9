use crate::cli::view::print;
use crate::cli::{Exit, Failure};

/// Print the JSON Schema of a YAML workflow, for completion in editors
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {}

impl Args {
    pub fn run(self) -> Result<Exit, Failure> {
        print(format!("{:#}", crate::spec::editor_schema()));
        Ok(Exit::Success)
    }
}
