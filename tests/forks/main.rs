//! A team's own workflows: overlays, copies, settings, differences and generated pages.

#[path = "../support/markup.rs"]
mod markup;
#[path = "../support/mod.rs"]
mod support;

mod convert;
mod copies;
mod graphs;
mod init;
mod new_overlays;
mod package;
mod pages;
mod settings;
