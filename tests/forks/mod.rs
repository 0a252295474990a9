//! A team's own workflows: overlays, copies, settings, differences and generated pages.

mod combining;
mod convert;
mod copies;
mod diff;
mod graphs;
mod guide;
mod inherited;
mod init;
mod new_overlays;
mod openings;
mod overlays;
mod package;
mod pages;
mod parts;
mod released;
mod reuse;
mod settings;
mod sources;
mod submodules;
mod tiers;
