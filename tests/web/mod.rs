//! `wf ui` over HTTP, and `wf log --why`. What needs a browser is in `real_browser`.

mod access;
mod actions;
mod changes;
mod pages;
mod text;
mod timeline;

use crate::support::harness::Sandbox;
use crate::support::ui::{ASKS, Ui};

/// The run `r`, which waits at its question. Its first agent step is task 2.
fn waiting(script: &str) -> (Sandbox, Ui) {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent(script).run(&[]).expect(3);
    let ui = Ui::start(&sandbox);
    (sandbox, ui)
}
