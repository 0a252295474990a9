//! The ways in: the command line, the web page and MCP. None knows how a step is done.

pub(crate) mod cli;
mod mcp;
mod subcommand;
mod web;
