//! The language server. Whatever it knows of the language, it learns from the loader.

mod completion;
mod documents;
mod findings;
mod hover;
mod index;
mod navigation;
mod outline;
mod position;
mod rename;
mod repair;
mod root;
mod server;
mod texts;
mod workspace;

pub(super) use server::serve;
