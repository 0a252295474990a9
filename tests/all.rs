//! The end-to-end tests are one program, so that they are compiled and linked once.

mod afk;
mod brief;
mod checks;
mod editor;
mod engine;
mod forge;
mod forks;
mod guide;
mod handoff;
mod language;
mod legion;
mod limits;
mod plan;
mod real_agents;
mod real_browser;
mod real_forges;
mod real_temporal;
mod real_tools;
mod scenarios;
mod support;
mod unattended;
mod watch;
mod web;
mod workspace;
