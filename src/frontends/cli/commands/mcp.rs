use super::*;

/// Serve tools to a coding agent over MCP, on standard input and output
#[derive(Debug, clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        // Even a failure is not for standard output, whatever `--json` says.
        Ok(match crate::frontends::mcp::serve(session.cwd.clone()) {
            Ok(()) => Exit::Success,
            Err(message) => Failure::usage(message).report(false),
        })
    }
}
