use super::*;

/// Print the JSON Schema of a YAML workflow, for completion in editors
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(super) fn run(self, _: &Session) -> Result<Exit> {
        print(format!("{:#}", crate::language::spec::editor_schema()));
        Ok(Exit::Success)
    }
}
