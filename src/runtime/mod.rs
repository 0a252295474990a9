//! Runs: starting them, carrying out their tasks and storing them. It never knows the terminal or HTML.

pub(crate) mod detach;
pub(crate) mod runner;
pub(crate) mod settings;
pub(crate) mod store;
pub(crate) mod timeline;
