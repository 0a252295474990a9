//! What the adapters of the vendors' programs have in common.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use serde::{Deserialize, Serialize};

use super::{AgentError, Ending};
use crate::host::process::{Exit, Finished, Job, SHORT_TAIL, Supervisor, find_program};
use crate::shared::text::{one_line, tail};

/// How the providers word faults of an account, in lower case. Their HTTP statuses do not tell.
const NO_CREDIT: [&str; 9] = [
    "credit balance is too low",
    "credits are depleted",
    "insufficient balance",
    "insufficient credits",
    "insufficient_quota",
    "out of credits",
    "quota exceeded. check your plan",
    "spend cap",
    "to use codex with your chatgpt plan",
];
const NO_QUOTA: [&str; 2] = ["limit: 0,", "limit: 0\n"];
const NO_MODEL: [&str; 5] = [
    "invalid model",
    "model identifier is invalid",
    "model is not supported",
    "model requires a newer version",
    "model_not_found",
];
const NO_LOGIN: [&str; 7] = [
    "api key expired",
    "api key not valid",
    "invalid_grant",
    "missing environment variable",
    "please sign in again",
    "please log out and sign in again",
    "token refresh failed: 40",
];

/// `NAME[:MODEL] [FLAG…]`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct VendorOptions {
    pub(super) typed: String,
    model: Option<String>,
    pub(super) flags: Vec<String>,
}

impl VendorOptions {
    pub(super) fn parse(text: &str) -> Result<Self, AgentError> {
        let words = shlex::split(text).ok_or_else(|| AgentError::Quoting { text: text.into() })?;
        let mut words = words.into_iter();
        let first = words.next().unwrap_or_default();
        let model = first.split_once(':').map(|(_, model)| model.to_owned());
        let flags: Vec<String> = words.collect();
        // A bare word would reach the program as its prompt, or as a subcommand.
        let has_bare_word = flags.first().is_some_and(|flag| !flag.starts_with('-'));
        if model.as_deref() == Some("") || has_bare_word {
            let form = "NAME[:MODEL] [FLAG…]";
            return Err(AgentError::Incomplete { text: text.into(), form });
        }
        Ok(VendorOptions { typed: text.to_owned(), model, flags })
    }

    pub(super) fn model_flag(&self) -> Option<String> {
        self.model.as_ref().map(|model| format!("--model={model}"))
    }
}

#[derive(Debug)]
pub(crate) struct Vendor {
    /// The program's name on `PATH`.
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    /// Names the program, in place of `PATH`.
    pub(super) variable: &'static str,
    pub(super) npm_package: &'static str,
    /// The remedy for a login that is missing or refused.
    pub(super) login: &'static str,
}

impl Vendor {
    pub(super) fn program(&'static self) -> Result<PathBuf, AgentError> {
        let here = Path::new(".");
        match env::var_os(self.variable).filter(|path| !path.is_empty()) {
            Some(path) => find_program(&path, here).map_err(|why| AgentError::Misplaced(self, why)),
            None => find_program(self.name.as_ref(), here).map_err(|_| AgentError::Absent(self)),
        }
    }

    /// Runs a command of the program that calls no model.
    pub(super) async fn ask(
        &'static self,
        args: &[&str],
        supervisor: &Supervisor,
    ) -> Result<Finished, AgentError> {
        let job = Job {
            program: self.program()?.into(),
            args: args.iter().map(Into::into).collect(),
            dir: PathBuf::from("."),
            timeout: Some(Duration::from_secs(60)),
            keep: SHORT_TAIL,
            ..Job::default()
        };
        Ok(supervisor.run(job, &mut |_| {}).await?)
    }

    pub(super) async fn version(
        &'static self,
        supervisor: &Supervisor,
    ) -> Result<String, AgentError> {
        let finished = self.ask(&["--version"], supervisor).await?;
        let mut words = finished.stdout.text.split_whitespace();
        match words.find(|word| word.starts_with(|first: char| first.is_ascii_digit())) {
            Some(version) if finished.exit == Exit::Code(0) => Ok(one_line(version, 100)),
            _ => Err(self.broken("--version", &finished)),
        }
    }

    pub(super) fn broken(&'static self, command: &'static str, finished: &Finished) -> AgentError {
        let stderr = tail(&finished.stderr.text, 500);
        let problem = format!("{} and gave no answer\n{stderr}", finished.exit);
        AgentError::Broken { vendor: self, command, problem: problem.trim_end().to_owned() }
    }

    pub(super) fn unprepared(&'static self, cause: io::Error) -> Ending {
        Ending::Failed(AgentError::Unprepared(self, cause).to_string())
    }

    pub(super) fn bad_login(&self) -> Ending {
        Ending::Unusable(format!("{}'s login was refused (HTTP 401); {}", self.title, self.login))
    }

    pub(super) fn login_failed(&self, message: &str) -> Ending {
        self.unusable("login failed", message, self.login)
    }

    pub(super) fn no_credit(&self, message: &str) -> Ending {
        let remedy = "add credit or raise the account's limit, or choose another agent";
        self.unusable("account cannot pay", message, remedy)
    }

    pub(super) fn server_failed(&self, message: &str) -> Ending {
        let remedy = "check that the server's command is installed and starts";
        self.unusable("MCP server did not start", message, remedy)
    }

    pub(super) fn unusable(&self, fault: &str, message: &str, remedy: &str) -> Ending {
        Ending::Unusable(format!("{}'s {fault}: {}\n{remedy}", self.title, one_line(message, 500)))
    }

    /// The fault in an error's `message` that no waiting mends, if there is one.
    pub(super) fn account_fault(&self, message: &str, will_reset: bool) -> Option<Ending> {
        let lower = message.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        // Google tells a time to retry even for a quota of 0.
        if says(&NO_QUOTA) || says(&NO_MODEL) {
            let remedy = "check the model's name, and choose one that the account's plan includes";
            Some(self.unusable("account cannot use the model", message, remedy))
        } else if says(&NO_CREDIT) && !will_reset {
            Some(self.no_credit(message))
        } else {
            says(&NO_LOGIN).then(|| self.login_failed(message))
        }
    }

    /// What a failed request to the model means. With no `status`, there was no connection.
    pub(super) fn request_failed(
        &self,
        status: Option<u64>,
        message: &str,
        reset: Option<SystemTime>,
    ) -> Ending {
        if let Some(fault) = self.account_fault(message, reset.is_some()) {
            return fault;
        }
        let (title, message) = (self.title, one_line(message, 500));
        let Some(status) = status else {
            return Ending::Outage(format!("{title} cannot reach its model: {message}"));
        };
        let failed = format!("{title}'s request failed (HTTP {status}): {message}");
        match status {
            401 => self.bad_login(),
            402 => self.no_credit(&message),
            403 | 404 => Ending::Unusable(format!(
                "{title}'s request was refused (HTTP {status}): {message}\n\
                 check the model's name, and that the account may use it"
            )),
            429 => Ending::UsageLimit { reset, reason: failed },
            408 | 500.. => Ending::Outage(failed),
            _ => Ending::Failed(failed),
        }
    }
}
