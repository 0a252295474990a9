use super::*;

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Changes nothing. Some editors always pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Args {
    pub(super) fn run(self, _: &Session) -> Result<Exit> {
        // Even a failure is not for standard output, whatever `--json` says.
        Ok(match crate::frontends::lsp::serve() {
            Ok(()) => Exit::Success,
            Err(error) => Failure::failed(error.to_string()).report(false),
        })
    }
}
