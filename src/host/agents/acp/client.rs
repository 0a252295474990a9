//! `wf`'s side of the protocol: a greeting, a session and one prompt.

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, EnvVariable, Implementation, InitializeRequest,
    LoadSessionRequest, McpServer, McpServerStdio, NewSessionRequest, PromptRequest,
    RequestPermissionRequest, ResumeSessionRequest, SessionId, StopReason,
};
use agent_client_protocol::{Agent, Error, ErrorCode, Lines, UntypedMessage, on_receive_request};
use futures_util::{sink, stream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::permissions::Permissions;
use super::turn::Turn;
use crate::host::agents::{Request, prompted_json};
use crate::host::process::Input;

/// A program that was started without its flag for the protocol may wait for a person.
const GREETING: Duration = Duration::from_secs(120);

pub(super) struct Client<'a> {
    pub request: &'a Request,
    pub permissions: &'a Permissions<'a>,
    pub turn: &'a RefCell<Turn>,
    /// Where the session works.
    pub folder: PathBuf,
    pub system: String,
    /// The session to go on with.
    pub earlier: Option<&'a str>,
}

impl Client<'_> {
    /// Ends at the latest when `output` does.
    pub async fn run(
        self,
        Input { lines, overdue }: Input,
        mut output: UnboundedReceiver<String>,
    ) -> Result<StopReason, Error> {
        let outgoing = sink::unfold(lines, |lines: UnboundedSender<String>, line| async move {
            // What the program printed before it stopped reading still counts.
            _ = lines.send(line);
            io::Result::Ok(lines)
        });
        let incoming = stream::poll_fn(move |cx| output.poll_recv(cx).map(|line| line.map(Ok)));
        let permissions = self.permissions;
        agent_client_protocol::Client
            .v1()
            .on_receive_request(
                async move |asked: RequestPermissionRequest, responder, _| {
                    responder.respond(permissions.answer(asked))
                },
                on_receive_request!(),
            )
            // The library would hold back a request that names a session, and the program would wait.
            .on_receive_request(
                async |_: UntypedMessage, responder, _| {
                    responder.respond_with_error(Error::method_not_found())
                },
                on_receive_request!(),
            )
            .connect_with(Lines::new(outgoing, incoming), async |agent| {
                let mut overdue = pin!(overdue.notified());
                let session = tokio::select! {
                    session = self.open(&agent) => session?,
                    () = &mut overdue => return Ok(StopReason::Cancelled),
                };
                let prompt = PromptRequest::new(session.clone(), vec![self.prompt().into()]);
                let mut reply = pin!(agent.send_request(prompt).block_task());
                tokio::select! {
                    biased;
                    () = overdue => {}
                    reply = &mut reply => return Ok(reply?.stop_reason),
                }
                permissions.cancel();
                agent.send_notification(CancelNotification::new(session))?;
                // The program saves its session and tells what it spent, but it is too late to answer.
                _ = reply.await;
                Ok(StopReason::Cancelled)
            })
            .await
    }

    async fn open(&self, agent: &ConnectionTo<Agent>) -> Result<SessionId, Error> {
        let can = greet(agent).await?;
        let (session, continues) = match self.reopen(agent, &can).await {
            Ok(Some(session)) => (session, true),
            Err(error) if error.code == ErrorCode::AUTH_REQUIRED => return Err(error),
            Ok(None) | Err(_) => {
                let new = NewSessionRequest::new(&self.folder).mcp_servers(self.servers());
                (agent.send_request(new).block_task().await?.session_id, false)
            }
        };
        let mut turn = self.turn.borrow_mut();
        turn.session = Some(session.clone());
        turn.continues = continues;
        turn.resumable = can.load_session || can.session_capabilities.resume.is_some();
        Ok(session)
    }

    async fn reopen(
        &self,
        agent: &ConnectionTo<Agent>,
        can: &AgentCapabilities,
    ) -> Result<Option<SessionId>, Error> {
        let Some(session) = self.earlier.map(SessionId::new) else { return Ok(None) };
        // Unlike loading, resuming does not print the whole conversation again.
        if can.session_capabilities.resume.is_some() {
            let resume = ResumeSessionRequest::new(session.clone(), &self.folder);
            agent.send_request(resume.mcp_servers(self.servers())).block_task().await?;
        } else if can.load_session {
            let load = LoadSessionRequest::new(session.clone(), &self.folder);
            agent.send_request(load.mcp_servers(self.servers())).block_task().await?;
        } else {
            return Ok(None);
        }
        Ok(Some(session))
    }

    fn servers(&self) -> Vec<McpServer> {
        let env = self.request.mcp_env().into_iter();
        let wf = McpServerStdio::new("wf", &self.request.tools.program)
            .args(vec!["mcp".into()])
            .env(env.map(|(name, value)| EnvVariable::new(name, value)).collect());
        // The program would start them in its own folder, which for a reader is not the work tree.
        let in_work_tree =
            ["-c", r#"cd "$0" && exec "$@""#, &self.request.work_tree.to_string_lossy()]
                .map(String::from);
        let further = self.request.servers.iter().map(|it| {
            let words = in_work_tree.iter().chain([&it.command]).chain(&it.args);
            McpServerStdio::new(&it.name, "/bin/sh").args(words.cloned().collect())
        });
        [wf].into_iter().chain(further).map(McpServer::Stdio).collect()
    }

    /// It starts with a heading, because programs take a leading `/` for a command.
    fn prompt(&self) -> String {
        let task = prompted_json::task(self.request);
        format!("# Your role\n\n{}\n\n# Your task\n\n{task}", self.system)
    }
}

async fn greet(agent: &ConnectionTo<Agent>) -> Result<AgentCapabilities, Error> {
    let failed = |message: String| Error::new(ErrorCode::INVALID_REQUEST, message);
    let greeting = InitializeRequest::new(ProtocolVersion::V1)
        .client_info(Implementation::new("wf", env!("CARGO_PKG_VERSION")));
    let reply = tokio::time::timeout(GREETING, agent.send_request(greeting).block_task()).await;
    let silent = "no reply to `initialize`; check that the command starts the program's ACP mode";
    let reply = reply.map_err(|_| failed(silent.into()))??;
    match reply.protocol_version {
        ProtocolVersion::V1 => Ok(reply.agent_capabilities),
        other => Err(failed(format!("it speaks version {other} of the protocol, and wf speaks 1"))),
    }
}
