use clap::CommandFactory;
use clap_complete::Shell;

use super::*;
use crate::frontends::cli::Cli;

const EXAMPLES: &str = "To load it in every new shell:
  bash  echo 'source <(wf completions bash)' >> ~/.bashrc
  zsh   echo 'source <(wf completions zsh)' >> ~/.zshrc    (after compinit)
  fish  wf completions fish > ~/.config/fish/completions/wf.fish";

/// Print a script with which a shell completes wf's commands and flags
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The shell that the script is for
    shell: Shell,
}

impl Args {
    pub(super) fn run(self, _: &Session) -> Result<Exit> {
        // Written straight to a closed pipe, the generator would panic.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "wf", &mut script);
        print(String::from_utf8_lossy(&script).trim_end());
        Ok(Exit::Success)
    }
}
