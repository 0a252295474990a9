//! `wf mcp`: tools for the agent of a step, or for a person's own agent outside any run.

mod chat;
mod start;
mod step;

use std::error::Error;
use std::path::{Path, PathBuf};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::runtime::store::is_inside_step;

/// Either way, it is text for the model.
type ToolResult = Result<String, Box<dyn Error + Send + Sync>>;

struct ToolSpec {
    name: &'static str,
    about: &'static str,
    /// The JSON Schema of each argument, by name.
    arguments: Value,
    required: &'static [&'static str],
    is_read_only: bool,
    /// Gets the server's folder, and the arguments.
    call: fn(&Path, JsonObject) -> ToolResult,
}

struct Server {
    cwd: PathBuf,
    tools: Vec<ToolSpec>,
}

/// Serves until the client closes standard input.
pub(crate) fn serve(cwd: PathBuf) -> Result<(), String> {
    let tools = if is_inside_step() { step::tools() } else { chat::tools() };
    let served = async {
        let service = Server { cwd, tools }.serve(rmcp::transport::stdio()).await?;
        service.waiting().await?;
        Ok::<_, Box<dyn Error>>(())
    };
    let ending = crate::runtime::runner::block_on(async { Ok(served.await) });
    ending.map_err(|error| error.to_string())?.map_err(|error| {
        format!("{error}; `wf mcp` is for an MCP client to start, and talks JSON-RPC with it")
    })
}

fn parse<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, String> {
    serde_json::from_value(arguments.into())
        .map_err(|error| format!("the arguments do not fit the tool's schema: {error}"))
}

impl ToolSpec {
    fn tool(&self) -> Tool {
        let schema = JsonObject::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), self.arguments.clone()),
            ("required".into(), json!(self.required)),
            ("additionalProperties".into(), json!(false)),
        ]);
        let annotations = ToolAnnotations::new().read_only(self.is_read_only);
        Tool::new(self.name, self.about, schema).with_annotations(annotations)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wf", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.iter().map(ToolSpec::tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools.iter().find(|tool| tool.name == request.name) else {
            let message = format!("there is no tool {:?} here", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let (call, cwd) = (tool.call, self.cwd.clone());
        let work = move || call(&cwd, request.arguments.unwrap_or_default());
        let outcome = tokio::task::spawn_blocking(work).await;
        Ok(match outcome.unwrap_or_else(|error| Err(error.into())) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }
        .into())
    }
}
