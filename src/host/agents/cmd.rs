//! `cmd:PROGRAM ARG…`: any program as an agent.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::fcntl::OFlag;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::agent::anchor;
use super::home::unless_absent;
use super::{AgentError, Answer, Call, Ending, OUTPUT_LIMIT};
use crate::host::process::{Exit, SHORT_TAIL, find_program};
use crate::shared::Usage;
use crate::shared::json::parse_unambiguous;
use crate::shared::text::tail;

const USAGE: &str = "usage.json";
/// `EX_TEMPFAIL` and `EX_CONFIG` of sysexits.h.
const TEMPORARY_FAILURE: i32 = 75;
const WRONG_SET_UP: i32 = 78;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Cmd {
    pub(super) typed: String,
    pub(super) program: String,
    pub(super) args: Vec<String>,
}

impl Cmd {
    pub(super) fn parse(line: &str, cwd: &Path) -> Result<Cmd, AgentError> {
        let text = || format!("cmd:{line}");
        let words = shlex::split(line).ok_or_else(|| AgentError::Quoting { text: text() })?;
        let Some((program, args)) = words.split_first().filter(|(first, _)| !first.is_empty())
        else {
            return Err(AgentError::Incomplete { text: text(), form: "cmd:PROGRAM ARG…" });
        };
        let anchor_if =
            |is_path, word: &String| if is_path { anchor(word, cwd) } else { Ok(word.clone()) };
        let args = args.iter().map(|arg| anchor_if(cwd.join(arg).is_file(), arg));
        Ok(Cmd {
            typed: line.to_owned(),
            program: anchor_if(program.contains('/'), program)?,
            args: args.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn shell(script: &str) -> Cmd {
        let args = vec!["-c".to_owned(), script.to_owned()];
        Cmd { typed: "sh".to_owned(), program: "/bin/sh".to_owned(), args }
    }

    pub(super) fn with_paths(&self, map_path: &mut dyn FnMut(&Path) -> PathBuf) -> Cmd {
        let mut word = |word: &String| match Path::new(word) {
            path if path.is_absolute() && path.is_file() => {
                map_path(path).to_string_lossy().into_owned()
            }
            _ => word.clone(),
        };
        let (program, args) = (word(&self.program), self.args.iter().map(word).collect());
        Cmd { program, args, typed: self.typed.clone() }
    }

    pub(super) fn check(&self) -> Result<(), AgentError> {
        find_program(self.program.as_ref(), Path::new("."))?;
        Ok(())
    }

    /// What the program has reported as spent counts however it ends.
    pub(super) async fn call(&self, call: &Call<'_>) -> Result<Answer, Ending> {
        let ending = self.run(call).await;
        let usage = read_usage(&call.request.dir.join(USAGE));
        let ending = ending.and_then(|ending| usage.clone().map(|_| ending));
        Ok(Answer { usage: usage.unwrap_or_default(), ..ending.unwrap_or_else(|it| it).into() })
    }

    pub(super) async fn run(&self, call: &Call<'_>) -> Result<Ending, Ending> {
        let Call { request, supervisor, actions } = call;
        let input = match request.system.as_str() {
            "" => request.prompt.clone(),
            system => format!("{}\n\n{}", system.trim_end_matches('\n'), request.prompt),
        };
        let args = self.args.iter().map(Into::into).collect();
        let mut job = request.job(self.program.clone().into(), args, input);
        let output = request.dir.join("output.json");
        job.env.push(("WF_OUTPUT".to_owned(), output.to_string_lossy().into_owned()));
        job.env
            .push(("WF_USAGE".to_owned(), request.dir.join(USAGE).to_string_lossy().into_owned()));
        if let Some(schema) = &request.schema {
            let file = request.write_file("schema.json", &format!("{schema:#}\n"))?;
            job.env.push(("WF_SCHEMA".to_owned(), file.to_string_lossy().into_owned()));
        }

        let answers_in_text = request.schema.is_none();
        let mut printed = 0_usize;
        let mut rate_limit = RateLimit::default();
        let mut on_line = |line: &[u8]| {
            if rate_limit.allows_another() {
                (actions.show)(&String::from_utf8_lossy(line.get(..4096).unwrap_or(line)));
            }
            printed = printed.saturating_add(line.len() + 1);
            if answers_in_text && printed > OUTPUT_LIMIT + 1 {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        };
        if !answers_in_text {
            job.keep = SHORT_TAIL;
        }
        let tails = [job.keep, SHORT_TAIL];
        let finished = supervisor.run_with_tails(job, tails, &mut on_line).await?;
        match finished.exit {
            _ if answers_in_text && finished.stdout.cut => {
                Err(Ending::too_large("the agent's standard output"))
            }
            exit if let Some(ending) = Ending::from_timeout(exit) => Err(ending),
            Exit::Code(0) => {
                let json = if answers_in_text { None } else { read_json(&output, "WF_OUTPUT")? };
                Ok(Ending::Answered { text: finished.stdout.text, json })
            }
            Exit::Code(TEMPORARY_FAILURE) => {
                let said = tail(&finished.stderr.text, 500);
                Err(Ending::Outage(format!("it {} {said}", finished.exit).trim_end().to_owned()))
            }
            Exit::Code(WRONG_SET_UP) => {
                let said = tail(&finished.stderr.text, 500);
                Err(Ending::Unusable(format!(
                    "the agent cannot work until you mend its set-up: {said}"
                )))
            }
            _ => Err(Ending::exited("the agent", &finished)),
        }
    }
}

fn read_usage(path: &Path) -> Result<Option<Usage>, Ending> {
    let invalid = |why: String| Ending::Failed(format!("the file at WF_USAGE is invalid: {why}"));
    let Some(text) = read_json(path, "WF_USAGE")? else { return Ok(None) };
    let mut given: Map<String, Value> =
        parse_unambiguous(&text).map_err(|error| invalid(error.to_string()))?;
    // A cost needs no tokens beside it.
    if given.contains_key("cost_usd") {
        for key in ["input_tokens", "output_tokens"] {
            given.entry(key).or_insert(0.into());
        }
    }
    let usage =
        Usage::deserialize(Value::from(given)).map_err(|error| invalid(error.to_string()))?;
    match usage.cost_usd.is_some_and(|cost| cost < 0.0) {
        true => Err(invalid("the cost is negative".into())),
        false => Ok(Some(usage)),
    }
}

fn read_json(path: &Path, variable: &str) -> Result<Option<String>, Ending> {
    let failed = |cause: io::Error| Ending::Failed(format!("cannot read {variable}: {cause}"));
    // Without the flag, opening a FIFO would wait for a writer.
    let opened = File::options().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path);
    let Some(file) = unless_absent(opened).map_err(failed)? else { return Ok(None) };
    let metadata = file.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err(Ending::Failed(format!("{variable} is not a regular file")));
    }
    if metadata.len() > OUTPUT_LIMIT as u64 {
        return Err(Ending::too_large(&format!("the file at {variable}")));
    }
    let text = io::read_to_string(file.take(OUTPUT_LIMIT as u64)).map_err(failed)?;
    let json = text.trim_start_matches('\u{feff}');
    Ok((!json.trim().is_empty()).then(|| json.to_owned()))
}

/// Keeps a flood of lines from becoming a flood of actions.
#[derive(Default)]
struct RateLimit {
    since: Option<Instant>,
    count: u32,
}

impl RateLimit {
    fn allows_another(&mut self) -> bool {
        if self.since.is_none_or(|since| since.elapsed() > Duration::from_millis(250)) {
            *self = RateLimit { since: Some(Instant::now()), count: 0 };
        }
        self.count += 1;
        self.count <= 20
    }
}
