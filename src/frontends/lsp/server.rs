//! The conversation with an editor.

use std::error::Error;
use std::time::{Duration, Instant};

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response, ResponseError};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Notification as Method, PublishDiagnostics,
};
use lsp_types::request::{
    CodeActionRequest, Completion, DocumentSymbolRequest, Formatting, GotoDefinition, HoverRequest,
    PrepareRenameRequest, References, RegisterCapability, Rename, Request as Call,
};
use serde_json::{Value, json};

use super::workspace::Workspace;

/// How long typing must pause before the files that only depend on the edited one are checked.
const PAUSE: Duration = Duration::from_millis(200);

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// When to check the next stale file.
    due: Instant,
    /// Whether the editor has yet to hear anything about the last change.
    owes_diagnostics: bool,
}

pub(in crate::frontends) fn serve() -> Result {
    let (connection, threads) = Connection::stdio();
    let (id, client) = connection.initialize_start()?;
    let about = json!({ "name": "wf", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))?;
    if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        connection.sender.send(watch_files().into())?;
    }
    let workspace = Workspace::new()?;
    Server { connection, workspace, due: Instant::now(), owes_diagnostics: false }.run()?;
    Ok(threads.join()?)
}

fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", "=", "\"", "'", "{", "/", ":", "|"] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    })
}

fn watch_files() -> Request {
    let options = json!({ "watchers": [{ "globPattern": "**/*.{kdl,yaml,yml,json,md,hbs,txt}" }] });
    let watch = json!({ "id": "files", "method": DidChangeWatchedFiles::METHOD, "registerOptions": options });
    Request::new(0.into(), RegisterCapability::METHOD.into(), json!({ "registrations": [watch] }))
}

impl Server {
    /// A message that waits always goes first, so a burst of edits costs one check.
    fn run(mut self) -> Result {
        loop {
            let message = match self.workspace.has_stale() {
                true => match self.connection.receiver.recv_deadline(self.due) {
                    Err(error) if error.is_timeout() => {
                        self.check_next()?;
                        continue;
                    }
                    received => received.ok(),
                },
                false => self.connection.receiver.recv().ok(),
            };
            match message {
                None => return Ok(()),
                Some(Message::Request(it)) if self.connection.handle_shutdown(&it)? => {
                    return Ok(());
                }
                Some(Message::Request(request)) => self.answer(request)?,
                Some(Message::Notification(notification)) => self.hear(notification)?,
                Some(Message::Response(_)) => {}
            }
        }
    }

    fn check_next(&mut self) -> Result {
        self.workspace.check_next();
        if std::mem::take(&mut self.owes_diagnostics) {
            self.due = Instant::now() + PAUSE;
        }
        self.publish()
    }

    fn publish(&mut self) -> Result {
        for params in self.workspace.news() {
            let notification = Notification::new(PublishDiagnostics::METHOD.into(), params);
            self.connection.sender.send(notification.into())?;
        }
        Ok(())
    }

    fn hear(&mut self, notification: Notification) -> Result {
        fn read<M: Method>(notification: &Notification) -> Option<M::Params> {
            let params = (notification.method == M::METHOD).then(|| notification.params.clone());
            serde_json::from_value(params?).ok()
        }
        let workspace = &mut self.workspace;
        if let Some(params) = read::<DidOpenTextDocument>(&notification) {
            let document = params.text_document;
            workspace.edit(document.uri, document.version, document.text);
        } else if let Some(mut params) = read::<DidChangeTextDocument>(&notification) {
            let (document, Some(change)) = (params.text_document, params.content_changes.pop())
            else {
                return Ok(());
            };
            workspace.edit(document.uri, document.version, change.text);
        } else if let Some(params) = read::<DidCloseTextDocument>(&notification) {
            workspace.close(&params.text_document.uri);
        } else if read::<DidSaveTextDocument>(&notification).is_some() {
            workspace.doubt_all();
        } else if let Some(params) = read::<DidChangeWatchedFiles>(&notification) {
            params.changes.iter().for_each(|change| workspace.changed_on_disk(&change.uri));
        } else if notification.method == "exit" {
            return Err("the editor sent `exit` before `shutdown`".into());
        } else {
            return Ok(());
        }
        (self.due, self.owes_diagnostics) = (Instant::now(), true);
        if self.workspace.has_stale() { Ok(()) } else { self.publish() }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result {
        while self.owes_diagnostics || self.workspace.has_unread() {
            self.check_next()?;
        }
        let it = &self.workspace;
        let response_result = match method.as_str() {
            Completion::METHOD => call::<Completion>(params, |params| {
                Ok(it.completions(&params.text_document_position).map(Into::into))
            }),
            HoverRequest::METHOD => call::<HoverRequest>(params, |params| {
                Ok(it.hover(&params.text_document_position_params))
            }),
            GotoDefinition::METHOD => call::<GotoDefinition>(params, |params| {
                Ok(it.definitions(&params.text_document_position_params).map(Into::into))
            }),
            References::METHOD => call::<References>(params, |params| {
                Ok(it
                    .references(&params.text_document_position, params.context.include_declaration))
            }),
            PrepareRenameRequest::METHOD => {
                call::<PrepareRenameRequest>(params, |params| it.prepare_rename(&params).map(Some))
            }
            Rename::METHOD => call::<Rename>(params, |params| {
                it.rename(&params.text_document_position, &params.new_name).map(Some)
            }),
            DocumentSymbolRequest::METHOD => call::<DocumentSymbolRequest>(params, |params| {
                Ok(it.outline(&params.text_document.uri).map(Into::into))
            }),
            Formatting::METHOD => {
                call::<Formatting>(params, |params| Ok(it.formatted(&params.text_document.uri)))
            }
            CodeActionRequest::METHOD => call::<CodeActionRequest>(params, |params| {
                Ok(it.fixes(&params.text_document.uri, params.range))
            }),
            _ => Err(error(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
        };
        Ok(self.connection.sender.send(Response { id, response_result }.into())?)
    }
}

/// A handler's error is for the person to read.
fn call<C: Call>(
    params: Value,
    handle: impl FnOnce(C::Params) -> std::result::Result<C::Result, String>,
) -> std::result::Result<Value, ResponseError> {
    let params =
        serde_json::from_value(params).map_err(|it| error(ErrorCode::InvalidParams, it))?;
    let result = handle(params).map_err(|it| error(ErrorCode::RequestFailed, it))?;
    serde_json::to_value(result).map_err(|it| error(ErrorCode::InternalError, it))
}

fn error(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}
