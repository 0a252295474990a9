//! Where every child of `wf` is made. One that may hang or have children is a [`Job`](super::Job).

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::{env, io};

/// Set when `wf` runs from a hook or an alias. They would aim git at another repository.
const GIT_LOCATION: [&str; 5] =
    ["GIT_DIR", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_WORK_TREE"];

/// A child that gets none of `wf`'s input, and finds its repository from its folder.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    for name in GIT_LOCATION {
        command.env_remove(name);
    }
    command
}

/// The same for another process of this `wf`.
pub(crate) fn wf() -> io::Result<Command> {
    env::current_exe().map(command)
}

/// For a launcher that is about to exit. The child is then in a session of its own and has no parent,
/// so neither a closed terminal nor a client that ends all its descendants reaches it.
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<()> {
    nix::unistd::setsid()?;
    command.spawn().map(drop)
}
