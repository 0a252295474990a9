//! A team's own workflows: overlays, copies, settings, differences and generated pages.

#[path = "../support/mod.rs"]
mod support;

mod init;
mod package;
mod settings;
