/// Why a forge did not do what was asked. The text is for the person, and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ForgeError {
    /// Only the person can help: with a login, its rights, or a bill. The text gives the remedy.
    #[error("{0}")]
    SetUp(String),
    /// The forge understood, and said no.
    #[error("{0}")]
    Refused(String),
    /// The network or the server is in trouble, or limits the rate of requests. A later try may work.
    #[error("{0}")]
    Outage(String),
    /// Waiting will not help: a wrong setting, a missing program, a reply that makes no sense.
    #[error("{0}")]
    Broken(String),
}

pub(super) const NO_REQUIRED_CHECKS: &str =
    "the base branch requires no checks, so auto-merge would not wait for them";

pub(super) fn refuse<T>(why: impl Into<String>) -> Result<T, ForgeError> {
    Err(ForgeError::Refused(why.into()))
}
