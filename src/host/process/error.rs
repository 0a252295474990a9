//! Why a job could not be run at all.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::{Job, find_program};
use crate::shared::text::one_line;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("the program `{program}` was not found; install it, or correct its name or PATH")]
    NotFound { program: String },
    #[error("`{program}` is not executable; run `chmod +x` on it, or name its interpreter first")]
    NotExecutable { program: String },
    #[error("the interpreter of `{program}` was not found; check its `#!` line and line endings")]
    NoInterpreter { program: String },
    #[error("cannot start `{program}` in {}: that folder does not exist", dir.display())]
    NoFolder { program: String, dir: PathBuf },
    #[error(
        "the arguments and environment of `{program}` are past the system's limit; \
         pass large values on standard input or in a file"
    )]
    TooLong { program: String },
    #[error(
        "an argument or variable of `{program}` holds a NUL character; \
         pass that value on standard input or in a file"
    )]
    Nul { program: String },
    #[error("the executable of this `wf` has been replaced or removed, so it cannot start a step")]
    Replaced,
    #[error("cannot run `{program}`: {cause}")]
    Io { program: String, cause: io::Error },
}

impl ProcessError {
    pub(super) fn new(job: &Job, cause: io::Error) -> Self {
        let program = one_line(&job.program.to_string_lossy(), 300);
        match cause.kind() {
            _ if !job.dir.is_dir() => Self::NoFolder { program, dir: job.dir.clone() },
            ErrorKind::NotFound if find_program(&job.program, &job.dir).is_ok() => {
                Self::NoInterpreter { program }
            }
            ErrorKind::NotFound => Self::NotFound { program },
            ErrorKind::PermissionDenied => Self::NotExecutable { program },
            ErrorKind::ArgumentListTooLong => Self::TooLong { program },
            ErrorKind::InvalidInput if cause.raw_os_error().is_none() => Self::Nul { program },
            _ => Self::Io { program, cause },
        }
    }

    /// Whether the program or its launcher is at fault, so that another try would end the same way.
    pub fn is_permanent(&self) -> bool {
        use ProcessError::{NoInterpreter, NotExecutable, NotFound, Replaced};
        matches!(self, NotFound { .. } | NotExecutable { .. } | NoInterpreter { .. } | Replaced)
    }
}
