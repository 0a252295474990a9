//! A team's own workflows: overlays, copies, settings, differences and generated pages.

#[path = "../support/mod.rs"]
mod support;

mod convert;
mod copies;
mod init;
mod new_overlays;
mod package;
mod settings;
