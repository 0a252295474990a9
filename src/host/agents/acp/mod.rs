//! `acp:PROGRAM ARG…`: any program that speaks the Agent Client Protocol.

mod client;
mod ending;
mod permissions;
mod program;
pub(super) mod transcript;
mod turn;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::Path;

use self::client::Client;
use self::permissions::Permissions;
use self::program::{Launch, Program};
use self::turn::Turn;
use super::cmd::Cmd;
use super::{AgentError, Answer, Call, Ending};
use crate::host::process::Dialogue;

pub(super) fn parse(line: &str, cwd: &Path) -> Result<Cmd, AgentError> {
    let text = format!("acp:{line}");
    Cmd::parse(line, cwd).map_err(|error| match error {
        AgentError::Quoting { .. } => AgentError::Quoting { text },
        AgentError::Incomplete { .. } => {
            AgentError::Incomplete { text, form: "acp:PROGRAM ARG…" }
        }
        other => other,
    })
}

pub(super) async fn call(cmd: &Cmd, call: &Call<'_>) -> Result<Answer, Ending> {
    let Call { request, supervisor, actions } = call;
    let program = Program::of(cmd);
    let Launch { job, mut home, folder, system, suffix } = program.prepare(cmd, request)?;
    let (permissions, turn) = (Permissions::new(request), RefCell::new(Turn::new(program)));
    let earlier = request.session.strip_suffix(&suffix).filter(|_| home.continues);
    let client =
        Client { request, permissions: &permissions, turn: &turn, folder, system, earlier };

    let (dialogue, input) = Dialogue::new();
    let (to_client, output) = tokio::sync::mpsc::unbounded_channel();
    let running = async {
        // Dropping this closure tells the client that the program has gone.
        let (turn, permissions) = (&turn, &permissions);
        let mut on_line = move |line: &[u8]| {
            if let Some(message) = turn.borrow_mut().read(line, permissions, actions)? {
                _ = to_client.send(message);
            }
            ControlFlow::Continue(())
        };
        home.sharing_logins(supervisor.converse(job, dialogue, &mut on_line)).await
    };
    let (finished, outcome) = tokio::join!(running, client.run(input, output));
    let mut answer = ending::answer(turn.into_inner(), outcome, &finished?, request);
    answer.session = answer.session.map(|id| id + &suffix);
    Ok(home.close(request, answer))
}
